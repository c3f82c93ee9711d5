"""Fit the weights in vidid/describe/judging.py, and say how well they rank lines for pictures left out.

    python benchmarks/describe_fit.py

lines/candidates.jsonl holds what the default describer proposed for frames of the development clips and some
photographs, the signs measured for each, and whether it is true of the picture (model-labelled).
"""

import json
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

rows = [json.loads(line) for line in (Path(__file__).parent / "lines" / "candidates.jsonl").read_text().splitlines()]
signs, true = np.array([list(row["signs"].values()) for row in rows]), [row["true"] for row in rows]
model = LogisticRegression(C=2, max_iter=1000)
pictures = [row["picture"] for row in rows]
left_out = cross_val_predict(model, signs, true, groups=pictures, cv=GroupKFold(6), method="predict_proba")[:, 1]
model.fit(signs, true)
print(dict(zip(rows[0]["signs"], model.coef_[0].round(2).tolist(), strict=True)), "bias", model.intercept_[0].round(2))
print(f"{len(rows)} lines, {np.mean(true):.0%} true; area under the ROC curve {roc_auc_score(true, left_out):.2f}")
