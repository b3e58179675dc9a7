"""Tiny datasets in InfographicVQA's form, and tiny untrained encoders of the real architectures."""

import json
from string import ascii_lowercase, digits

from PIL import Image
from posters import page_of

from vqaforge.export.papers import textract_blocks

FILLER = ["and so on and so on"] * 6
IMAGES = {
    "a": ["Ferries 12", "Buses 40", *FILLER, "Source Port Ellen"],
    "b": ["Buses 7", "Ferries 95", *FILLER, "Source Tarn Trust"],
    "blank": [],
}
ASKED = [
    ("a", "ferries", "12"),
    ("a", "how many buses", "40"),
    ("a", "what source", "port ellen"),
    ("b", "ferries", "95"),
    ("b", "how many buses", "7"),
    ("b", "what source", "tarn trust"),
    ("blank", "how many", "none"),
]
WORDS = ["how", "many", "what", "source", "ferries", "buses", "and", "so", "on", "port", "ellen", "tarn", "trust"]


def save_questions(path, asked, split=None):
    """Each is its image, its wording and its answers."""
    items = [
        {"questionId": number, "question": question, "image_local_name": f"{image}.png", "answers": answers}
        for number, (image, question, *answers) in enumerate(asked, 1)
    ]
    path.write_text(json.dumps({"dataset_split": split or path.stem, "data": items}))
    return str(path)


def save_images(folder, images):
    for name in ("images", "ocr"):
        (folder / name).mkdir(exist_ok=True)
    for number, (name, lines) in enumerate(images.items()):
        Image.new("RGB", (90, 300), (80 * number, 100, 200)).save(folder / "images" / f"{name}.png")
        text = page_of(*lines).text.model_copy(update={"size": (400, 400)})
        (folder / "ocr" / f"{name}.json").write_text(json.dumps(textract_blocks(text)))


def save_encoders(folder):
    """The settings that name them, by model."""
    import torch
    import transformers as t

    letters = ascii_lowercase + digits
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS, *letters, *(f"##{one}" for one in letters)]
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    sizes |= {"vocab_size": len(tokens), "max_position_embeddings": 64, "initializer_range": 0.1}
    torch.manual_seed(0)
    networks = {"layoutlm": t.LayoutLMForMaskedLM(t.LayoutLMConfig(**sizes)), "m4c": t.BertModel(t.BertConfig(**sizes))}
    for name, network in networks.items():
        network.save_pretrained(folder / name)
        t.BertTokenizer(vocab={token: at for at, token in enumerate(tokens)}).save_pretrained(folder / name)
    t.ResNetModel(t.ResNetConfig(embedding_size=8, hidden_sizes=[8, 16], depths=[1, 1])).save_pretrained(folder / "eye")
    both = [f"visual_encoder={folder / 'eye'}", "visual_side=64", "frozen_words=false", "batch=8", "rate=0.005"]
    return {
        "layoutlm": [*both, f"encoder={folder / 'layoutlm'}", "window=32", "overlap=8", "steps=300"],
        "m4c": [*both, f"encoder={folder / 'm4c'}", "width=32", "steps=300", "warmup=5"],
    }
