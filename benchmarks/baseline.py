"""What a capable user would write instead: PySceneDetect, then the same checkpoints through transformers in fp32.

    python benchmarks/baseline.py VIDEO INDEX_DIR DEVICE

It takes the keyframes and the number of lines from vidid's index, and cuts out faces as vidid does. The face, text
and body detectors run as vidid's own ONNX files. It sees one frame for a line, checks none, and does no linking.
"""

import json
import sys
import time
from collections import deque
from pathlib import Path

import av
import numpy as np
import scenedetect
import torch
import transformers
from PIL import Image

import vidid
from vidid.models.loader import Models
from vidid.models.registry import DETR, PP_OCR, RETINAFACE
from vidid.people.tracks import Tracker
from vidid.settings import PRESETS, SMALL_DESCRIBER, Settings
from vidid.store.folder import IndexFolder
from vidid.store.layout import DRAFTS

BATCH, NEW_TOKENS = 8, 20
PROMPT = (
    f"<|im_start|>User:<fake_token_around_image><global-img>{'<image>' * 64}<fake_token_around_image>"
    "What is happening? Answer in one short sentence.<end_of_utterance>\nAssistant:"
)


def pixels(pictures: list[Image.Image], side: int, device: str) -> torch.Tensor:
    stacked = np.stack([np.asarray(each.resize((side, side))) for each in pictures])
    return (torch.from_numpy(stacked).permute(0, 3, 1, 2) / 127.5 - 1).to(device)


def main(video: Path, index: vidid.Index, device: str) -> None:
    settings, seconds, began = Settings().changed(index.manifest.settings), {}, time.perf_counter()

    def lap(name: str) -> None:
        seconds[name] = round(time.perf_counter() - began - sum(seconds.values()), 1)

    scenedetect.detect(str(video), scenedetect.AdaptiveDetector())
    lap("shots")
    models, due = Models(device), {"faces": 0.0, "text": 0.0}
    keyframes, pictures = deque(k.time for shot in index.shots for k in shot.keyframes), []
    cuts, trails, most = deque(shot.start for shot in index.shots), [], PRESETS[settings.preset].portraits
    tracker = Tracker(most)
    with av.open(video) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"
        for frame in container.decode(stream):
            if frame.time >= due["faces"]:
                picture, due["faces"] = frame.to_image(), due["faces"] + 1 / settings.face_rate
                while cuts and cuts[0] <= frame.time:
                    cuts.popleft()
                    trails, tracker = trails + tracker.finish(), Tracker(most)
                trails += tracker.add(frame.time, picture, models.open(RETINAFACE)([picture])[0])
                if frame.time >= due["text"]:
                    due["text"] += PRESETS[settings.preset].search_seconds
                    for box in models.open(PP_OCR).find([picture])[0]:
                        models.open(PP_OCR).read([picture.crop(tuple(np.multiply(box, picture.size * 2)))])
                while keyframes and keyframes[0] <= frame.time:
                    keyframes.popleft()
                    models.open(DETR)([picture])[0]
                    pictures.append(picture.resize((512, 512)))
    lap("faces, bodies and text")
    crops = [crop for trail in trails + tracker.finish() for *_, each in trail.best for crop in (each.face, each.bust)]
    siglip = transformers.SiglipModel.from_pretrained(settings.image_model, dtype=torch.float32).to(device)
    for k in range(0, len(pictures + crops), BATCH):
        siglip.get_image_features(pixels((pictures + crops)[k : k + BATCH], 224, device))
    lap("vectors")
    describer = transformers.SmolVLMForConditionalGeneration.from_pretrained(SMALL_DESCRIBER, dtype=torch.float32)
    tokens = transformers.AutoTokenizer.from_pretrained(SMALL_DESCRIBER)(PROMPT, return_tensors="pt").input_ids
    described = pictures[: len(IndexFolder(index.path).read(DRAFTS))]
    for k in range(0, len(described), BATCH):
        batch = pixels(described[k : k + BATCH], 512, device)[:, None]
        prompts = tokens.expand(len(batch), -1).to(device)
        describer.to(device).generate(input_ids=prompts, pixel_values=batch, max_new_tokens=NEW_TOKENS)
    lap("lines")
    print(json.dumps(seconds))


if __name__ == "__main__":
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    with torch.inference_mode():
        main(Path(sys.argv[1]), vidid.open_index(sys.argv[1], index_dir=sys.argv[2]), sys.argv[3])
