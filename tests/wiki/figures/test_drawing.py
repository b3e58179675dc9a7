from PIL import Image, ImageDraw

from vqaforge.wiki.figures.recognise import is_drawing


def test_flat_colours_make_a_drawing_and_grain_does_not():
    diagram = Image.new("RGB", (500, 300), "white")
    ImageDraw.Draw(diagram).ellipse((40, 40, 300, 260), "gold", "black", 3)
    assert is_drawing(diagram)
    assert not is_drawing(Image.effect_noise((500, 300), 40))
    assert not is_drawing(Image.linear_gradient("L").resize((500, 300)))
