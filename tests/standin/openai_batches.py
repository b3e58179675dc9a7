"""The stand-in's /files and /batches."""

import json
import threading
import time
from email.parser import BytesParser
from email.policy import HTTP

from standin.openai_rules import Refusal


class BatchDesk:
    """A batch ends when it is next asked about, unless `hold` is set."""

    def __init__(self, answer):
        self.files, self.batches = {}, {}
        self.hold = False
        self.endings = []  # for the next batches: "expired" and "cancelled" answer half the lines; "failed" none
        self.max_lines, self.max_queued = 50_000, None  # in one batch; in all that are out
        self.page = 100
        self._answer, self._lock, self._made = answer, threading.RLock(), 0

    def route(self, method, path, query, content_type, content):
        with self._lock:
            match method, path.strip("/").split("/"):
                case "POST", ["files"]:
                    return self._upload(content_type, content)
                case "GET", ["files", name, "content"] if name in self.files:
                    return self.files[name]
                case "DELETE", ["files", name] if name in self.files:
                    del self.files[name]
                    return {"id": name, "object": "file", "deleted": True}
                case "POST", ["batches"]:
                    return self._create(json.loads(content))
                case "GET", ["batches"]:
                    names = list(reversed(self.batches))
                    names = names[names.index(query["after"]) + 1 :] if "after" in query else names
                    limit = min(self.page, int(query.get("limit", 20)))
                    data = [self.batches[name] for name in names[:limit]]
                    return {"object": "list", "data": data, "has_more": len(names) > limit}
                case "GET", ["batches", name] if name in self.batches:
                    if self.batches[name]["status"] == "in_progress" and not self.hold:
                        self._finish(self.batches[name])
                    return self.batches[name]
        raise Refusal(404, f"No such object: {path}")

    def run(self, jsonl):
        """The lines of output for a file of requests, errors included, in reverse order."""
        return [self._line(json.loads(line)) for line in reversed(jsonl.splitlines())]

    def _keep(self, content):
        self._made += 1
        self.files[name := f"file-{self._made}"] = content
        return name

    def _upload(self, content_type, content):
        form = BytesParser(policy=HTTP).parsebytes(f"Content-Type: {content_type}\r\n\r\n".encode() + content)
        parts = {part.get_param("name", header="content-disposition"): part for part in form.iter_parts()}
        if parts["purpose"].get_payload() != "batch" or not parts["file"].get_filename().endswith(".jsonl"):
            raise Refusal(400, "Invalid file format for Batch API. Must be .jsonl")
        return {"id": self._keep(parts["file"].get_payload(decode=True)), "object": "file", "purpose": "batch"}

    def _create(self, body):
        if body.get("input_file_id") not in self.files or body.get("completion_window") != "24h":
            raise Refusal(400, "Invalid input_file_id or completion_window.")
        lines = [json.loads(line) for line in self.files[body["input_file_id"]].splitlines()]
        queued = sum(b["request_counts"]["total"] for b in self.batches.values() if b["status"] == "in_progress")
        wrong = {
            "empty_file": not lines,
            "too_many_tasks": len(lines) > self.max_lines,
            "duplicate_custom_id": len({line["custom_id"] for line in lines}) < len(lines),
            "mismatched_model": len({line["body"]["model"] for line in lines}) > 1,
            "invalid_url": any((line["method"], line["url"]) != ("POST", body["endpoint"]) for line in lines),
            "token_limit_exceeded": self.max_queued is not None and queued + len(lines) > self.max_queued,
        }
        name = f"batch_{len(self.batches) + 1}"
        batch = body | {"id": name, "object": "batch", "status": "in_progress", "created_at": int(time.time())}
        batch |= {"request_counts": {"total": len(lines)}, "output_file_id": None, "error_file_id": None}
        self.batches[name] = batch
        if code := next((code for code, found in wrong.items() if found), None):
            _fail(batch, code)
        return batch | {"status": "validating", "errors": None}

    def _finish(self, batch):
        batch["status"] = self.endings.pop(0) if self.endings else "completed"
        if batch["status"] == "failed":
            return _fail(batch, "invalid_request")
        lines = self.files[batch["input_file_id"]].splitlines()
        done = len(lines) if batch["status"] == "completed" else len(lines) // 2
        results = self.run(b"\n".join(lines[:done]))
        error = {"code": f"batch_{batch['status']}", "message": "This request was not executed."}
        results += [{"custom_id": json.loads(x)["custom_id"], "response": None, "error": error} for x in lines[done:]]
        for name, good in (("output_file_id", True), ("error_file_id", False)):
            if chosen := [one for one in results if ((one["response"] or {}).get("status_code") == 200) == good]:
                batch[name] = self._keep("".join(json.dumps(one) + "\n" for one in chosen).encode())
        return None

    def _line(self, line):
        try:
            status, body = 200, self._answer(line["body"])
        except Refusal as refusal:
            status, body = refusal.status, refusal.body
        response = {"status_code": status, "request_id": "req_1", "body": body}
        return {"id": "batch_req_1", "custom_id": line["custom_id"], "response": response, "error": None}


def _fail(batch, code):
    error = {"code": code, "message": f"The batch was refused: {code}.", "line": None, "param": None}
    batch.update(status="failed", errors={"object": "list", "data": [error]})
