//! A struct whose layout C++ shares, and its implementation of `Argument`.

use proc_macro2::TokenStream as Tokens;
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Data, DeriveInput, Error, Fields, Member, Meta, Token, Type};

pub struct Record<'a> {
    pub input: &'a DeriveInput,
    fields: &'a Fields,
}

impl<'a> Record<'a> {
    pub fn new(input: &'a DeriveInput) -> syn::Result<Self> {
        let Data::Struct(data) = &input.data else {
            let problem = "kernels take structs; pass an enum as its integer, a union as its bytes";
            return Err(Error::new(input.ident.span(), problem));
        };
        let mut has_c_layout = false;
        for attribute in input.attrs.iter().filter(|attribute| attribute.path().is_ident("repr")) {
            let hints =
                attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
            has_c_layout |= hints
                .iter()
                .any(|hint| ["C", "transparent"].iter().any(|wanted| hint.path().is_ident(wanted)));
        }
        if !has_c_layout {
            let problem = "add #[repr(C)], so that the fields lie where the kernel expects them";
            return Err(Error::new(input.ident.span(), problem));
        }
        Ok(Self { input, fields: &data.fields })
    }

    pub fn field_types(&self) -> impl Iterator<Item = &Type> {
        self.fields.iter().map(|field| &field.ty)
    }

    /// `impl Trait for Struct where`, with each type parameter bound by the trait too. More
    /// bounds may follow.
    pub fn impl_header(&self, name: &Tokens) -> Tokens {
        let (ident, generics) = (&self.input.ident, &self.input.generics);
        let (parameters, arguments, clause) = generics.split_for_impl();
        let written = clause.into_iter().flat_map(|clause| &clause.predicates);
        let types = generics.type_params().map(|parameter| &parameter.ident);
        quote!(impl #parameters #name for #ident #arguments where #(#written,)* #(#types: #name,)*)
    }

    pub fn argument_impl(&self) -> Tokens {
        let header = self.impl_header(&quote!(::olsycl::Argument));
        let name = self.input.ident.unraw().to_string();
        let (mut described, mut packed) = (Vec::new(), Vec::new());
        for (index, (member, ty)) in self.fields.members().zip(self.field_types()).enumerate() {
            let name = match &member {
                Member::Named(ident) => ident.unraw().to_string(),
                Member::Unnamed(index) => index.index.to_string(),
            };
            // An error about the field's type then points at it.
            let argument = quote_spanned!(ty.span()=> <#ty as ::olsycl::Argument>);
            let offset = quote!(const { <Self as ::olsycl::Argument>::TYPE.offset(#index) });
            described.push(quote!((#name, #argument::TYPE)));
            packed.push(quote!(#argument::pack(self.#member, __at + #offset, __packer)?;));
        }
        quote! {
            #[automatically_derived]
            #header {
                const TYPE: &'static ::olsycl::__private::Description = &::olsycl::__private::Description::record(
                    #name,
                    &const { ::olsycl::__private::Field::laid_out([#(#described),*], ::core::mem::align_of::<Self>()) },
                    ::core::mem::align_of::<Self>(),
                );

                #[inline]
                fn pack<'__launch>(
                    self,
                    __at: usize,
                    __packer: &mut ::olsycl::__private::Packer<'__launch, '_>,
                ) -> ::olsycl::__private::Packed
                where
                    Self: '__launch,
                {
                    #(#packed)*
                    ::core::result::Result::Ok(())
                }
            }
        }
    }
}
