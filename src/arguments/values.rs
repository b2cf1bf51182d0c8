//! Numbers, arrays and raw pointers as arguments.

use super::{Argument, Description, Form, Packed, Packer, Plain};
use half::{bf16, f16};

macro_rules! numbers {
    ($($rust:ident is $cxx:literal),*) => {$(
        impl Argument for $rust {
            const TYPE: &'static Description =
                &Description::of::<Self>(Form::Number { rust: stringify!($rust), cxx: $cxx });

            #[inline]
            fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
            where
                Self: 'a,
            {
                packer.write(at, bytemuck::bytes_of(&self));
                Ok(())
            }
        }

        // SAFETY: zero is a number, and `false`.
        unsafe impl Plain for $rust {}
    )*};
}

numbers! {
    bool is "bool",
    i8 is "signed char",
    u8 is "unsigned char",
    i16 is "short",
    u16 is "unsigned short",
    i32 is "int",
    u32 is "unsigned int",
    i64 is "long",
    u64 is "unsigned long",
    isize is "long",
    usize is "unsigned long",
    i128 is "__int128",
    u128 is "unsigned __int128",
    f16 is "_Float16",
    bf16 is "__bf16",
    f32 is "float",
    f64 is "double"
}

impl<T: Argument, const N: usize> Argument for [T; N] {
    const TYPE: &'static Description = &Description {
        size: N * T::TYPE.size,
        align: T::TYPE.align,
        form: Form::Array { element: T::TYPE, count: N },
    };

    #[inline]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        let mut elements = self.into_iter().enumerate();
        elements.try_for_each(|(index, element)| element.pack(at + index * T::TYPE.size, packer))
    }
}

// SAFETY: each element may be zero.
unsafe impl<T: Plain, const N: usize> Plain for [T; N] {}

impl<T> Argument for *const T {
    const TYPE: &'static Description =
        &Description::of::<Self>(Form::Pointer { element: None, read_only: true });

    #[inline(always)]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        packer.write_address(at, self);
        Ok(())
    }
}

impl<T> Argument for *mut T {
    const TYPE: &'static Description =
        &Description::of::<Self>(Form::Pointer { element: None, read_only: false });

    #[inline(always)]
    fn pack<'a>(self, at: usize, packer: &mut Packer<'a, '_>) -> Packed
    where
        Self: 'a,
    {
        self.cast_const().pack(at, packer)
    }
}
