"""What Ollama does with a prompt beyond its context, after its openai/openai.go and server/prompt.go."""

from standin.openai_rules import count_input, parts_of

_IMAGE = 768  # what it allows for an image when it fits a prompt, whatever the model then counts


def tokens_read(body, context, image_tokens):
    """Each part is a message. Messages go from the front, but for the system's and the last; then tokens go."""
    messages = [
        {"role": message["role"], "content": [part]}
        for message in body["messages"]
        for part in parts_of({"messages": [message]})
    ]
    system = [message for message in messages if message["role"] == "system"]
    rest = messages[len(system) :]
    while len(rest) > 1 and count_input(body | {"messages": system + rest}, _IMAGE) > context:
        del rest[0]
    tokens = count_input(body | {"messages": system + rest}, image_tokens)
    return tokens if tokens <= context else context // 2 + 2
