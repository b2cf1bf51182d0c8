//! The images that a worker has been sent. It reads each once, however many kernels it compiles.

use crate::error::Error;
use crate::llvm::Extractor;
use device_image::{HEADER_BYTES, Image};
use kernel_desc::Signature;
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::HashMap;
use std::rc::Rc;

/// By their headers.
#[derive(Default)]
pub struct Sources(HashMap<Vec<u8>, Rc<Source>>);

impl Sources {
    /// Each input is an image, or the header of one that was given before.
    pub fn open(&mut self, inputs: &[&[u8]]) -> Result<Vec<Rc<Source>>, Error> {
        let open = |bytes: &&[u8]| {
            let header = &bytes[..HEADER_BYTES.min(bytes.len())];
            if let Some(known) = self.0.get(header) {
                return Ok(Rc::clone(known));
            } else if bytes.len() == HEADER_BYTES {
                return Err(Error::UnknownImage);
            }
            let source = Rc::new(Source::new(Image::parse(bytes)?));
            self.0.insert(header.to_vec(), Rc::clone(&source));
            Ok(source)
        };
        inputs.iter().map(open).collect()
    }
}

pub struct Source {
    pub image: Image,
    /// Each kernel's place in the image.
    places: HashMap<String, usize>,
    extractor: OnceCell<Option<Extractor>>,
}

impl Source {
    fn new(image: Image) -> Self {
        let places = image.kernels.iter().map(|kernel| kernel.signature.name.clone()).zip(0..);
        Self { places: places.collect(), image, extractor: OnceCell::new() }
    }

    pub fn signature(&self, kernel: &str) -> Option<&Signature> {
        Some(&self.image.kernels[*self.places.get(kernel)?].signature)
    }

    /// Bitcode that holds at least these kernels, or with none, everything.
    pub fn ir_for(&self, kernels: &[String]) -> Cow<'_, [u8]> {
        let is_part = (1..self.image.kernels.len()).contains(&kernels.len());
        let extractor =
            is_part.then(|| self.extractor.get_or_init(|| Extractor::new(&self.image.ir)));
        let part = extractor.and_then(|extractor| extractor.as_ref()?.extract(kernels));
        part.map_or(Cow::Borrowed(&self.image.ir), Cow::Owned)
    }
}
