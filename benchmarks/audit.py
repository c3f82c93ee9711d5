"""How often `vidid audit` agrees with verdicts that were given beforehand.

    vidid index VIDEOS --no-describe && python benchmarks/audit.py VIDEOS benchmarks/writing/development

A video's verdict is `needs` in the JSON file of its name.
"""

import json
import sys
from pathlib import Path

from vidid.auditing.library import audit_rows
from vidid.auditing.wording import group


def main() -> None:
    videos, verdicts = map(Path, sys.argv[1:])
    pairs = []
    for row in audit_rows([videos], None):
        truth = verdicts / f"{Path(row.video).stem}.json"
        if truth.exists():
            pairs.append((json.loads(truth.read_text("utf-8"))["needs"], group(row)))
            print(truth.stem, *pairs[-1], sep="\t")
    agreed = sum(wanted == found for wanted, found in pairs)
    reassured = sum(found == "none" and wanted != "none" for wanted, found in pairs)
    print(f'{agreed} of {len(pairs)} agree; "none" is wrong for {reassured}')


if __name__ == "__main__":
    main()
