"""Finding things in a picture by their colour, as an agent would by their look."""

from PIL import ImageChops

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


def box_of(image, colour):
    """Left, top, right and bottom of the pixels that have exactly this colour; None if there are none."""
    red, green, blue = (
        band.point(lambda value, wanted=wanted: 255 * (value == wanted))
        for band, wanted in zip(image.split(), colour, strict=True)
    )
    return ImageChops.darker(ImageChops.darker(red, green), blue).getbbox()


def centre_of(image, colour):
    box = box_of(image, colour)
    assert box, f"nothing has the colour {colour}"
    return {"x": (box[0] + box[2]) // 2, "y": (box[1] + box[3]) // 2}


# Smooth shades with grain, which PNG can't compress.
PHOTOGRAPH = """<body style="margin: 0"><canvas id=c width=1900 height=900></canvas><script>
const pen = c.getContext('2d'), image = pen.createImageData(1900, 900);
image.data.forEach((_, at) => image.data[at] = at % 4 == 3 ? 255
    : 120 + 90 * Math.sin(at % 7600 / 500 + at % 4 + at / 9e5) + 16 * Math.random());
pen.putImageData(image, 0, 0)</script>"""
