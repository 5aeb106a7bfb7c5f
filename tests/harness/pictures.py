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
