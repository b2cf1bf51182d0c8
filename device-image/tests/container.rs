//! Images come back whole, or not at all.

use device_image::{Code, Image, ImageError, Target, find_images};

fn image() -> Image {
    let code = Code { target: Target::Cuda { sm: 70 }, kernels: Vec::new(), bytes: b"ptx".into() };
    Image { exports: vec!["f".into()], code: vec![code], ir: b"bitcode".into(), ..Image::default() }
}

#[test]
fn joined_images_are_found_past_the_linkers_padding() {
    let bytes = image().to_bytes();
    assert_eq!(find_images(&[&bytes[..], &[0; 5], &bytes].concat()).unwrap(), [image(), image()]);
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let bytes = image().to_bytes();
    let mut random = fastrand::Rng::with_seed(1);
    for at in 0..bytes.len() {
        assert!(Image::parse(&bytes[..at]).is_err());
        let mut changed = bytes.clone();
        changed[at] ^= random.u8(1..);
        assert!(Image::parse(&changed).is_err());
    }
}

#[test]
fn a_later_format_is_named() {
    let mut bytes = image().to_bytes();
    bytes[8] = 2;
    assert!(matches!(Image::parse(&bytes), Err(ImageError::Version(2))));
}
