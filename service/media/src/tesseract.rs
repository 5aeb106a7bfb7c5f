//! The job of OCR: one instance of Tesseract, which reads one line at a time.

use std::ffi::{CStr, CString, c_int};
use std::io;
use std::ptr::{null, null_mut};

use model::{Code, Error, Result, Size};
use worker::Channel;
use worker::messages::{Line, RecognizedWord};

use crate::libtesseract::*;

#[link(name = "gomp")]
unsafe extern "C" {
    safe fn omp_set_max_active_levels(levels: c_int);
}

pub fn serve(channel: &mut Channel, languages: &[String]) -> io::Result<()> {
    let loaded = Tesseract::load(languages);
    channel.send(&loaded.as_ref().map(|_| ()), None)?;
    let Ok(mut tesseract) = loaded else { return Ok(()) };
    let mut memory = None;
    loop {
        let (Line { size }, new_memory) = channel.receive(None)?;
        memory = new_memory.or(memory);
        let grey = memory.as_ref().and_then(|memory| memory.as_ref().get(..size.area() as usize));
        let words = grey.map(|grey| tesseract.read(size, grey)).ok_or_else(crate::no_pixels);
        channel.send(&words, None)?;
    }
}

struct Tesseract(*mut Api);

impl Tesseract {
    fn load(languages: &[String]) -> Result<Self> {
        let names = CString::new(languages.join("+")).map_err(Error::internal)?;
        let mut loaded = Vec::new();
        // SAFETY: the handle is live, every string ends in a NUL, and the list ends in a null and is freed once.
        let tesseract = unsafe {
            let tesseract = Self(TessBaseAPICreate());
            TessBaseAPISetVariable(tesseract.0, c"debug_file".as_ptr(), c"/dev/null".as_ptr());
            if TessBaseAPIInit2(tesseract.0, null(), names.as_ptr(), ENGINE_LSTM_ONLY) == 0 {
                let list = TessBaseAPIGetLoadedLanguagesAsVector(tesseract.0);
                let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
                loaded.extend(names.map(|name| CStr::from_ptr(name).to_string_lossy().into_owned()));
                TessDeleteTextArray(list);
            }
            // Every line is already dark on light.
            TessBaseAPISetVariable(tesseract.0, c"tessedit_do_invert".as_ptr(), c"0".as_ptr());
            TessBaseAPISetPageSegMode(tesseract.0, SEGMENTATION_RAW_LINE);
            tesseract
        };
        match languages.iter().find(|language| !loaded.contains(language)) {
            None => Ok(tesseract),
            Some(missing) => Err(Code::Disabled
                .error(format!("OCR can't start: Tesseract has no data for the language {missing}."))
                .remedy(format!(
                    "Tell the user to install tesseract-ocr-{}, or to change the setting ocr_languages.",
                    missing.replace('_', "-")
                ))),
        }
    }

    fn read(&mut self, size: Size, grey: &[u8]) -> Vec<RecognizedWord> {
        // Tesseract would start four spinning threads for each step of its network. This holds for the calling thread.
        omp_set_max_active_levels(0);
        assert_eq!(grey.len() as i64, size.area());
        let mut words = Vec::new();
        // SAFETY: the picture has the size given and is copied. The iterator and each text are used before being freed.
        unsafe {
            TessBaseAPISetImage(self.0, grey.as_ptr(), size.width, size.height, 1, size.width);
            TessBaseAPISetSourceResolution(self.0, 200);
            if TessBaseAPIRecognize(self.0, null_mut()) != 0 {
                return words;
            }
            let results = TessBaseAPIGetIterator(self.0);
            if results.is_null() {
                return words;
            }
            loop {
                let text = TessResultIteratorGetUTF8Text(results, LEVEL_WORD);
                if !text.is_null() {
                    let place = TessResultIteratorGetPageIterator(results);
                    let [mut left, mut top, mut right, mut bottom] = [0; 4];
                    TessPageIteratorBoundingBox(place, LEVEL_WORD, &mut left, &mut top, &mut right, &mut bottom);
                    words.push(RecognizedWord {
                        text: CStr::from_ptr(text).to_string_lossy().trim().into(),
                        confidence: TessResultIteratorConfidence(results, LEVEL_WORD),
                        left,
                        right,
                    });
                    TessDeleteText(text);
                }
                if TessResultIteratorNext(results, LEVEL_WORD) == 0 {
                    break;
                }
            }
            TessResultIteratorDelete(results);
        }
        words.retain(|word| !word.text.is_empty());
        words
    }
}

impl Drop for Tesseract {
    fn drop(&mut self) {
        // SAFETY: the handle is live, and is not used again.
        unsafe { TessBaseAPIDelete(self.0) }
    }
}
