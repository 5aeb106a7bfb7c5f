//! The part of Tesseract 5's C API that OCR uses. Generating it would add a second bindgen to every build.

use std::ffi::{c_char, c_int, c_void};

pub type Api = c_void;
pub type ResultIterator = c_void;
pub type PageIterator = c_void;

pub const ENGINE_LSTM_ONLY: c_int = 1;
pub const SEGMENTATION_RAW_LINE: c_int = 13;
pub const LEVEL_WORD: c_int = 3;

// By its versioned name, since another major version may declare these differently.
#[link(name = "libtesseract.so.5", modifiers = "+verbatim")]
unsafe extern "C" {
    pub fn TessBaseAPICreate() -> *mut Api;
    pub fn TessBaseAPIDelete(api: *mut Api);
    pub fn TessBaseAPIInit2(api: *mut Api, data_path: *const c_char, languages: *const c_char, engine: c_int) -> c_int;
    pub fn TessBaseAPISetVariable(api: *mut Api, name: *const c_char, value: *const c_char) -> c_int;
    pub fn TessBaseAPIGetLoadedLanguagesAsVector(api: *const Api) -> *mut *mut c_char;
    pub fn TessBaseAPISetPageSegMode(api: *mut Api, mode: c_int);
    pub fn TessBaseAPISetImage(
        api: *mut Api,
        pixels: *const u8,
        width: c_int,
        height: c_int,
        bytes_per_pixel: c_int,
        bytes_per_line: c_int,
    );
    pub fn TessBaseAPISetSourceResolution(api: *mut Api, pixels_per_inch: c_int);
    pub fn TessBaseAPIRecognize(api: *mut Api, monitor: *mut c_void) -> c_int;
    pub fn TessBaseAPIGetIterator(api: *mut Api) -> *mut ResultIterator;
    pub fn TessResultIteratorNext(results: *mut ResultIterator, level: c_int) -> c_int;
    pub fn TessResultIteratorGetUTF8Text(results: *const ResultIterator, level: c_int) -> *mut c_char;
    pub fn TessResultIteratorConfidence(results: *const ResultIterator, level: c_int) -> f32;
    pub fn TessResultIteratorGetPageIterator(results: *mut ResultIterator) -> *mut PageIterator;
    pub fn TessResultIteratorDelete(results: *mut ResultIterator);
    pub fn TessPageIteratorBoundingBox(
        place: *const PageIterator,
        level: c_int,
        left: *mut c_int,
        top: *mut c_int,
        right: *mut c_int,
        bottom: *mut c_int,
    ) -> c_int;
    pub fn TessDeleteText(text: *const c_char);
    pub fn TessDeleteTextArray(texts: *mut *mut c_char);
}
