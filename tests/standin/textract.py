"""Textract's DetectDocumentText on loopback, with its documented limits and errors."""

import base64
import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

from PIL import Image, UnidentifiedImageError

KEY = "MADEUPACCESSKEY"


def reply_of(size, *lines):
    """The reply for a page whose lines are lists of (word, box in pixels)."""

    def block(kind, boxes, children=(), **more):
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
        place = {"Left": left / size[0], "Top": top / size[1]}
        place |= {"Width": (right - left) / size[0], "Height": (bottom - top) / size[1]}
        links = {"Relationships": [{"Type": "CHILD", "Ids": [child["Id"] for child in children]}]} if children else {}
        return {"BlockType": kind, **more, "Geometry": {"BoundingBox": place}, "Id": str(uuid.uuid4()), **links}

    words = [[block("WORD", [box], Text=text, Confidence=98.5) for text, box in line] for line in lines]
    rows = [
        block("LINE", [box for _, box in line], own, Text=" ".join(text for text, _ in line), Confidence=98.5)
        for line, own in zip(lines, words, strict=True)
    ]
    blocks = [block("PAGE", [(0, 0, *size)], rows), *rows, *(word for own in words for word in own)]
    return {"DocumentMetadata": {"Pages": 1}, "Blocks": blocks, "DetectDocumentTextModelVersion": "1.0"}


class Textract:
    """`respond` takes a document and its image. `faults` spoil the next requests: `drop`, or a status and a code."""

    def __init__(self, respond=lambda _, image: reply_of(image.size)):
        self.respond, self.documents, self.faults = respond, [], []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.textract = self
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._server.server_port}",
            "AWS_REGION": "us-east-1",
            "AWS_ACCESS_KEY_ID": KEY,
            "AWS_SECRET_ACCESS_KEY": "made-up-secret",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": "no-such-file",
            "AWS_SHARED_CREDENTIALS_FILE": "no-such-file",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def answer(self, headers, body):
        document = base64.b64decode(body["Document"]["Bytes"])
        self.documents.append(document)
        if self.faults:
            return self.faults.pop(0)
        if f"Credential={KEY}/" not in headers.get("Authorization", ""):
            return 400, "UnrecognizedClientException"
        if headers["X-Amz-Target"] != "Textract.DetectDocumentText":
            return 400, "UnknownOperationException"
        if len(document) > 5 << 20:
            return 400, "DocumentTooLargeException"
        try:
            image = Image.open(BytesIO(document), formats=["JPEG", "PNG", "TIFF"])
        except UnidentifiedImageError:
            return 400, "UnsupportedDocumentException"
        return (400, "BadDocumentException") if max(image.size) > 10_000 else (200, self.respond(document, image))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = self.server.textract.answer(self.headers, body)
        if answer == "drop":
            return
        status, content = answer
        content = json.dumps({"__type": content, "message": "As asked."} if status != 200 else content).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/x-amz-json-1.1")
        self.send_header("Content-Length", len(content))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
