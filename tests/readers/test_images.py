import io

import pytest
from PIL import Image

from experiences.readers import Limits, ReadError
from experiences.readers.images import ImageInfo, inspect_image, scaled_jpeg


def saved(image, kind):
    output = io.BytesIO()
    image.save(output, kind)
    return output.getvalue()


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP", "GIF", "BMP"])
def test_whole_images_are_accepted_and_cut_ones_refused(kind):
    data = saved(Image.radial_gradient("L").resize((300, 200)), kind)
    assert inspect_image(data, Limits()) == ImageInfo(300, 200, kind.lower().replace("jpeg", "jpg"))
    with pytest.raises(ReadError, match="cut short"):
        inspect_image(data[: len(data) // 2], Limits())


def test_other_formats_are_refused():
    with pytest.raises(ReadError, match="Not a PNG"):
        inspect_image(saved(Image.new("L", (9, 9)), "TIFF"), Limits())


def test_the_pixel_limit_is_checked_before_decoding():
    header_only = saved(Image.radial_gradient("L"), "PNG")[:60]
    with pytest.raises(ReadError, match="256 by 256 pixels; the limit is 100"):
        inspect_image(header_only, Limits(image_pixels=100))


@pytest.mark.parametrize(
    ("mode", "colour", "grey"),
    [("RGBA", (0, 0, 0, 0), 255), ("L", 80, 80), ("I;16", 257 * 80, 80), ("P", 0, 0)],
)
@pytest.mark.parametrize(("longest_side", "size"), [(100, (100, 50)), (999, (400, 200))])
def test_scaling(mode, colour, grey, longest_side, size):
    image = Image.open(
        io.BytesIO(scaled_jpeg(saved(Image.new(mode, (400, 200), colour), "PNG"), longest_side))
    )
    assert (image.format, image.size) == ("JPEG", size)
    assert image.getpixel((5, 5)) == pytest.approx((grey,) * 3, abs=2)
