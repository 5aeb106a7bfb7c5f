//! One instance of Tesseract, which reads one line at a time.

use std::ffi::{CStr, CString, c_int};
use std::ptr::{null, null_mut};

use model::{Code, Error, Result};
use tesseract_sys::*;

use crate::ink::Print;

#[link(name = "gomp")]
unsafe extern "C" {
    safe fn omp_set_max_active_levels(levels: c_int);
}

libraries::on_demand! {
    "libtesseract.so.5" => [
        TessBaseAPICreate TessBaseAPIDelete TessBaseAPIGetIterator TessBaseAPIGetLoadedLanguagesAsVector
        TessBaseAPIInit2 TessBaseAPIRecognize TessBaseAPISetImage TessBaseAPISetPageSegMode
        TessBaseAPISetSourceResolution TessBaseAPISetVariable TessDeleteText TessDeleteTextArray
        TessPageIteratorBoundingBox TessResultIteratorConfidence TessResultIteratorDelete
        TessResultIteratorGetPageIterator TessResultIteratorGetUTF8Text TessResultIteratorNext
    ],
}

const WORD: TessPageIteratorLevel = TessPageIteratorLevel_RIL_WORD;

pub(crate) struct Tesseract(*mut TessBaseAPI);

// SAFETY: an instance keeps nothing in thread-local storage, and `&mut self` gives it to one thread at a time.
unsafe impl Send for Tesseract {}

pub(crate) struct Reading {
    pub text: String,
    pub confidence: f32,
    pub start: i32,
    pub end: i32,
}

impl Tesseract {
    pub fn load(languages: &[String]) -> Result<Self> {
        load_libraries()?;
        let names = CString::new(languages.join("+")).map_err(Error::internal)?;
        let mut loaded = Vec::new();
        // SAFETY: the handle is live, every string ends in a NUL, and the list ends in a null and is freed once.
        let tesseract = unsafe {
            let tesseract = Self(TessBaseAPICreate());
            TessBaseAPISetVariable(tesseract.0, c"debug_file".as_ptr(), c"/dev/null".as_ptr());
            if TessBaseAPIInit2(tesseract.0, null(), names.as_ptr(), TessOcrEngineMode_OEM_LSTM_ONLY) == 0 {
                let list = TessBaseAPIGetLoadedLanguagesAsVector(tesseract.0);
                let names = (0..).map(|index| *list.add(index)).take_while(|name| !name.is_null());
                loaded.extend(names.map(|name| CStr::from_ptr(name).to_string_lossy().into_owned()));
                TessDeleteTextArray(list);
            }
            // Every line is already dark on light.
            TessBaseAPISetVariable(tesseract.0, c"tessedit_do_invert".as_ptr(), c"0".as_ptr());
            TessBaseAPISetPageSegMode(tesseract.0, TessPageSegMode_PSM_RAW_LINE);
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

    pub fn read(&mut self, print: &Print) -> Vec<Reading> {
        // Tesseract would start four spinning threads for each step of its network. This holds for the calling thread.
        omp_set_max_active_levels(0);
        assert_eq!(print.grey.len() as i64, print.size.area());
        let mut words = Vec::new();
        // SAFETY: the picture has the size given and is copied. The iterator and each text are used before being freed.
        unsafe {
            TessBaseAPISetImage(self.0, print.grey.as_ptr(), print.size.width, print.size.height, 1, print.size.width);
            TessBaseAPISetSourceResolution(self.0, 200);
            let results =
                if TessBaseAPIRecognize(self.0, null_mut()) == 0 { TessBaseAPIGetIterator(self.0) } else { null_mut() };
            if results.is_null() {
                return words;
            }
            loop {
                let text = TessResultIteratorGetUTF8Text(results, WORD);
                if !text.is_null() {
                    let (place, [mut start, mut top, mut end, mut bottom]) =
                        (TessResultIteratorGetPageIterator(results), [0; 4]);
                    TessPageIteratorBoundingBox(place, WORD, &mut start, &mut top, &mut end, &mut bottom);
                    let confidence = TessResultIteratorConfidence(results, WORD);
                    words.push(Reading {
                        text: CStr::from_ptr(text).to_string_lossy().trim().into(),
                        confidence,
                        start,
                        end,
                    });
                    TessDeleteText(text);
                }
                if TessResultIteratorNext(results, WORD) == 0 {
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
