"""A page of a PDF as an image: its own scan where it is one, and otherwise rendered."""

from collections.abc import Sequence
from math import atan2, degrees, hypot, isclose, prod, sqrt
from typing import Any

from PIL import Image, ImageOps
lazy from pypdfium2 import PdfMatrix, raw

from hwdemog.images.limits import MAX_PIXELS, check_size
from hwdemog.images.pdf_file import Document

# A scale is in pixels to a point, and there are 72 points to an inch.
_USUAL_SCALE = 300 / 72
_COARSE_SCALE = 149 / 72  # Below 150 dpi, strokes drawn over a scan would lose their shape.
_POSTER_PIXELS = 40_000_000  # Over A2 at 300 dpi, a page's stated size is seldom its true one.
_LEAST_SCAN_SHARE = 0.25  # Of the page. Smaller pictures are logos and the like.
_LEAST_LAYER_SHARE = 0.02  # Of the largest picture.
_ROUNDING = 1 - 1e-6  # PDFium rounds sizes up, and one pixel more would blur a scan.

_STRETCH_TOLERANCE = 0.02
_CROP_TOLERANCE = 0.01  # Of the page's longer side.
_THUMBNAIL_SIDE = 128  # Pixels. Enough to see whether a mask hides anything.


def read_page(document: Document, frame: int) -> Image.Image:
    """One page, as a viewer shows it."""
    with document.page(frame) as page:
        # Text is passed over: on a scan it is recognised text or a stamp, and never handwriting.
        objects = list(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]))
        pictures = [each for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE]
        for picture in pictures:
            check_size(*picture.get_px_size())

        drawn_on = len(objects) > len(pictures) or _has_pen_annotation(page)
        masked = list(filter(_is_masked, pictures)) if document.may_have_masks else []
        if len(pictures) == 1 and not (drawn_on or masked) and _shown_as_stored(page, pictures[0]):
            return _embedded_scan(page, pictures[0])

        scale = _render_scale(page, pictures, masked, drawn_on)
        return _take(page.render(scale=scale * _ROUNDING, grayscale=True))


def _embedded_scan(page: Any, picture: Any) -> Image.Image:
    """The picture's own pixels, flipped and turned as the page places them."""
    image = _take(picture.get_bitmap())
    matrix = picture.get_matrix()
    if matrix.a * matrix.d < matrix.b * matrix.c:
        image = ImageOps.flip(image)
    anticlockwise = degrees(atan2(matrix.b, matrix.a)) - page.get_rotation()
    return image.rotate(90 * round(anticlockwise / 90), expand=True)


def _has_pen_annotation(page: Any) -> bool:
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_INK, raw.FPDF_ANNOT_STAMP, raw.FPDF_ANNOT_SQUARE):
            return True
    return False


def _is_masked(picture: Any) -> bool:
    """Whether the page shows through the picture: a stencil, a soft mask or a colour key."""
    placement = picture.get_matrix()
    picture.set_matrix(PdfMatrix().scale(_THUMBNAIL_SIDE, _THUMBNAIL_SIDE))
    thumbnail = _take(picture.get_bitmap(render=True, scale_to_original=False))
    picture.set_matrix(placement)
    return thumbnail.mode == "RGBA" and thumbnail.getchannel("A").getextrema() != (255, 255)


def _shown_as_stored(page: Any, picture: Any) -> bool:
    """Whether the page neither crops nor stretches the picture."""
    if picture.level:  # It is inside a form, which may do either.
        return False
    if not isclose(*_scales(picture), rel_tol=_STRETCH_TOLERANCE):
        return False
    left, bottom, right, top = picture.get_bounds()
    page_left, page_bottom, page_right, page_top = page.get_bbox()
    overhang = max(page_left - left, page_bottom - bottom, right - page_right, top - page_top)
    return overhang <= _CROP_TOLERANCE * max(page.get_size())


def _render_scale(
    page: Any, pictures: Sequence[Any], masked: Sequence[Any], drawn_on: bool
) -> float:
    """The scan's own resolution where that shows everything, and otherwise 300 dpi."""
    page_area = prod(page.get_size())
    poster_scale = sqrt(_POSTER_PIXELS / page_area)
    finest_scale = 0.99 * sqrt(MAX_PIXELS / page_area)  # Leaves room for rounding up.
    scan_scale = min(_scan_scale(pictures), finest_scale)

    if poster_scale < _USUAL_SCALE:
        return scan_scale or poster_scale
    if sum(map(_area, pictures)) < _LEAST_SCAN_SHARE * page_area:
        return _USUAL_SCALE
    # A scanner's layered page gives coarse colours a fine mask, whose size PDFium does not tell.
    if not all(map(_is_stencil, masked)) or (drawn_on and scan_scale < _COARSE_SCALE):
        return max(scan_scale, _USUAL_SCALE)
    return scan_scale


def _scan_scale(pictures: Sequence[Any]) -> float:
    """The finest resolution among the larger pictures, or 0 if there are none."""
    least_area = _LEAST_LAYER_SHARE * max(map(_area, pictures), default=0)
    layers = [picture for picture in pictures if _area(picture) > least_area]
    return max((max(_scales(layer)) for layer in layers), default=0)


def _is_stencil(picture: Any) -> bool:
    return picture.get_metadata().bits_per_pixel == 1


def _size_on_page(picture: Any) -> tuple[float, float]:
    """The picture's own width and height, in points."""
    matrix = picture.get_matrix()
    form = picture.container
    while form is not None:
        matrix = matrix.multiply(form.get_matrix())
        form = form.container
    return hypot(matrix.a, matrix.b), hypot(matrix.c, matrix.d)


def _area(picture: Any) -> float:
    return prod(_size_on_page(picture))


def _scales(picture: Any) -> tuple[float, float]:
    """The picture's pixels to a point, across and down."""
    columns, rows = picture.get_px_size()
    width, height = _size_on_page(picture)
    return (columns / width, rows / height) if width and height else (0, 0)


def _take(bitmap: Any) -> Image.Image:
    """Copy a bitmap and free it now, while no other thread is in PDFium."""
    image = bitmap.to_pil().copy()
    bitmap.warn_on_close = False  # The warning is about views of it, and there are none.
    bitmap.close()
    return image
