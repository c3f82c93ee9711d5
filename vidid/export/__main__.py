"""`python -m vidid.export FAMILY CHECKPOINT TARGET PRECISION`, as the model cache runs it."""

import json
import shutil
import sys
from pathlib import Path

from vidid.export import distilbert, siglip, smolvlm

EXPORTERS = {"distilbert": distilbert.export, "siglip": siglip.export, "smolvlm": smolvlm.export}


def main(family: str, checkpoint: Path, target: Path, precision: str) -> None:
    facts = EXPORTERS[family](checkpoint, target, precision)
    shutil.copyfile(checkpoint / "tokenizer.json", target / "tokenizer.json")
    sizes = {path.name: path.stat().st_size for path in sorted(target.iterdir())}
    (target / "export.json").write_text(json.dumps(facts | {"sizes": sizes}, indent=1), "utf-8")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), Path(sys.argv[3]), sys.argv[4])
