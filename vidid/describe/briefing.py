"""What the requests of all three rounds have in common."""

from dataclasses import dataclass
from importlib import resources

from langcodes import Language

from vidid.chat.portion import FULL, Portion


@dataclass(frozen=True)
class Briefing:
    brief: str | None = None
    """What the user knows of the film, and wants of the script."""
    language: str = "en"
    portion: Portion = FULL

    def instructions(self, round_name: str) -> str:
        prompt = (resources.files("vidid.describe") / "prompts" / f"{round_name}.txt").read_text("utf-8")
        prompt = prompt.strip().replace("$LANGUAGE", Language.get(self.language).display_name())
        if self.brief:
            prompt += f"\n\nThe person who asked for this description gives this brief. Follow it.\n\n{self.brief}"
        return prompt
