"""Sphinx's settings for `make docs`."""

project = "olsycl"
extensions = ["myst_parser"]
primary_domain = "c"
highlight_language = "none"
myst_heading_anchors = 4
html_show_copyright = False
html_theme_options = {"page_width": "1100px", "fixed_sidebar": False}

# C's own names have no page here.
nitpick_ignore = [("c:identifier", name) for name in ("size_t", "uint32_t")]
# The structs behind handles are never defined.
nitpick_ignore_regex = [("c:identifier", r"ol_\w+_impl_t")]
