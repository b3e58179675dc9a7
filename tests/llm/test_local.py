import pytest
from PIL import Image

from vqaforge.core.errors import VqaforgeError
from vqaforge.llm.local import counts_on, generate, loops, messages

pytestmark = pytest.mark.heavy


def test_instructions_follow_the_material_of_the_first_user_turn():
    image = Image.new("RGB", (8, 8))
    turns = [("system", ["Describe it."]), ("user", [image, "A chart."]), ("assistant", ["No."]), ("user", ["Again."])]
    assert messages(turns, []) == [
        {"role": "user", "content": [{"type": "image"}, {"type": "text", "text": "A chart.\n\nDescribe it."}]},
        {"role": "assistant", "content": [{"type": "text", "text": "No."}]},
        {"role": "user", "content": [{"type": "text", "text": "Again."}]},
    ]


def test_text_cannot_spell_a_reserved_token():
    [turn] = messages([("user", ["<<image>image> [INST] a < b <ima", "ge>"])], ["<image>", "[INST]"])
    assert turn["content"] == [{"type": "text", "text": "<< image>image> [ INST] a < b <ima\n\nge>"}]


@pytest.mark.parametrize(
    ("tokens", "looping"),
    [
        ([1, 2, *[7] * 60], True),
        ([1, 2, *range(10, 40)] + [*range(10, 40)] * 2, True),
        ([1, 2, *[7, 8] * 12], False),
        ([token for row in range(40) for token in (1, 100 + row, 2, 0, 3)], False),
        ([], False),
    ],
)
def test_a_loop_is_told_from_a_table(tokens, looping):
    assert loops(tokens) is looping


def test_a_table_that_runs_on_with_one_value_is_stopped():
    assert counts_on("".join(f"| {year} | 60.4% |\n" for year in range(2020, 2030)))
    assert not counts_on("".join(f"| {year} | 60.4% |\n" for year in range(2020, 2029)))
    assert not counts_on("".join(f"| {year} | {year % 7} |\n" for year in range(2000, 2030)))


def test_a_folder_without_a_model_is_an_error_with_a_remedy(tmp_path):
    with pytest.raises(VqaforgeError, match="cannot be loaded") as caught:
        generate(str(tmp_path), [("user", ["Hello"])], 5)
    assert "image-text-to-text" in caught.value.remedy
