"""`python -m vidid.export FAMILY CHECKPOINT TARGET PRECISION`, as the model cache runs it."""

import json
import shutil
import sys
from importlib import import_module
from pathlib import Path

from safetensors import SafetensorError

from vidid.errors import DAMAGED_STATUS


def main(family: str, checkpoint: Path, target: Path, precision: str) -> None:
    facts = import_module(f"vidid.export.{family}").export(checkpoint, target, precision)
    if family not in {"ppocr", "retinaface", "detr", "segmenter"}:
        json.loads((checkpoint / "tokenizer.json").read_bytes())
        shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")
    (target / "export.json").write_text(json.dumps(facts, indent=1), "utf-8")


if __name__ == "__main__":
    try:
        main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
    except (SafetensorError, json.JSONDecodeError, UnicodeDecodeError) as error:
        print(f"one of its files is damaged: {error}", file=sys.stderr)
        sys.exit(DAMAGED_STATUS)
