//! An image of which only the needed parts are read.

use crate::image::index::Index;
use crate::image::{HEADER_BYTES, Image, ImageError, Kernel};
use std::borrow::Borrow;
use std::sync::{Arc, OnceLock, PoisonError, RwLock};

/// An image that reads only what it is asked for, so that one kernel costs the same among any
/// number of others.
#[derive(Debug)]
pub struct LazyImage {
    /// The whole image, or with an index, the image without its kernels and its IR.
    outline: Arc<Image>,
    whole: OnceLock<Arc<Image>>,
    /// The bytes of an image with an index, for as long as their owner keeps them.
    lent: RwLock<Option<&'static [u8]>>,
    header: OnceLock<[u8; HEADER_BYTES]>,
    /// A copy that outlasts the owner's.
    stored: OnceLock<Arc<[u8]>>,
}

impl LazyImage {
    /// Opens the image at the start of `bytes`.
    pub fn open(bytes: &'static [u8]) -> Result<Self, ImageError> {
        let mut image = match Index::find(bytes).and_then(|index| index.outline()) {
            Some(outline) => {
                let lent = RwLock::new(Some(bytes));
                Self { whole: OnceLock::new(), lent, ..Self::from(Arc::new(outline)) }
            }
            None => Self::from(Arc::new(Image::parse(bytes)?)),
        };
        image.header = bytes.first_chunk().copied().map_or_else(OnceLock::new, OnceLock::from);
        Ok(image)
    }

    /// Stops reading the bytes that it was opened from, which are about to be unmapped.
    pub fn withdraw(&self) {
        *self.lent.write().unwrap_or_else(PoisonError::into_inner) = None;
    }

    fn with_lent<T>(&self, read: impl FnOnce(&[u8]) -> Option<T>) -> Option<T> {
        self.lent.read().unwrap_or_else(PoisonError::into_inner).and_then(read)
    }

    /// Everything in the image, except that its `kernels` and `ir` may be left out.
    pub fn outline(&self) -> &Image {
        &self.outline
    }

    /// Whether it has portable IR.
    pub fn has_ir(&self) -> bool {
        self.whole.get().is_none_or(|whole| !whole.ir.is_empty())
    }

    /// The kernel with this entry point.
    pub fn kernel(&self, name: &str) -> Result<Option<Kernel>, ImageError> {
        match self.with_lent(|bytes| Index::find(bytes)?.kernel(name)) {
            Some(kernel) => Ok(Some(kernel)),
            None => Ok(self.whole()?.kernel(name).cloned()),
        }
    }

    /// All of the image, which takes time in proportion to its size.
    pub fn whole(&self) -> Result<&Arc<Image>, ImageError> {
        if let Some(whole) = self.whole.get() {
            return Ok(whole);
        }
        let whole = Image::parse(self.stored()?)?;
        Ok(self.whole.get_or_init(|| Arc::new(whole)))
    }

    /// The image as it is stored.
    pub fn stored(&self) -> Result<&Arc<[u8]>, ImageError> {
        if let Some(stored) = self.stored.get() {
            return Ok(stored);
        }
        let copy = self.with_lent(|bytes| Some(Arc::from(bytes)));
        let copy = copy.or_else(|| Some(self.whole.get()?.to_bytes().into()));
        copy.map(|copy| self.stored.get_or_init(|| copy)).ok_or(ImageError::Unloaded)
    }

    /// The first bytes of the stored image, whose checksum tells it from any other.
    pub fn header(&self) -> &[u8] {
        self.header.get_or_init(|| {
            let stored = self.stored().expect("an image without a header was given whole");
            *stored.first_chunk().expect("every image starts with a header")
        })
    }
}

impl From<Arc<Image>> for LazyImage {
    fn from(image: Arc<Image>) -> Self {
        let (lent, header, stored) = Default::default();
        Self { whole: Arc::clone(&image).into(), outline: image, lent, header, stored }
    }
}

/// Lets [`Image::providers`] choose among them.
impl Borrow<Image> for Arc<LazyImage> {
    fn borrow(&self) -> &Image {
        &self.outline
    }
}
