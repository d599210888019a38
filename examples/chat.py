"""Chats with a language model in the terminal. Ctrl-D ends it.

Usage: python examples/chat.py FOLDER    # It needs tokenizers and jinja2.
"""

import json
import sys
from pathlib import Path

from jinja2.sandbox import ImmutableSandboxedEnvironment

import weldnn


def read_template(folder: Path) -> str:
    """How the model wants a conversation written out."""
    if (file := folder / "chat_template.jinja").exists():
        return file.read_text("utf-8-sig")
    return str(
        json.loads((folder / "tokenizer_config.json").read_bytes())["chat_template"]
    )


def main(folder: Path) -> None:
    model = weldnn.LanguageModel(folder)
    jinja = ImmutableSandboxedEnvironment(trim_blocks=True, lstrip_blocks=True)
    template = jinja.from_string(read_template(folder))
    messages = []
    print("> ", end="", flush=True)
    for line in sys.stdin:
        messages.append({"role": "user", "content": line.strip()})
        prompt = template.render(messages=messages, add_generation_prompt=True)
        answer = ""
        for piece in weldnn.generate(model, prompt, temperature=0.3, top_k=40):
            print(piece, end="", flush=True)
            answer += piece
        messages.append({"role": "assistant", "content": answer})
        print("\n> ", end="", flush=True)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
