"""What a judge is asked and answers. It works as an engine does, with verdicts for answers."""

from domain.sweep.engine import SOUND, Segment, Target
from domain.sweep.probe import Answers, time_phrases

NO_VERDICT = "it would not say whether this is right"


def sound_translations(target: Target) -> list[Segment]:
    """Return questions that any working judge passes. Unicode's locale data has both sides."""
    pairs = zip(time_phrases(target.source), time_phrases(target.language), strict=True)
    return [Segment(source).beside(translation) for source, translation in pairs]


def are_odd(verdicts: Answers) -> bool:
    """Whether so many are missing or against their text that the judge itself is in doubt."""
    missing = sum(verdict is None for verdict in verdicts.values())
    against = sum(not each.alone and verdict != SOUND for each, verdict in verdicts.items())
    return 3 * missing > len(verdicts) or 2 * against > len(verdicts)


def fault_in_verdicts(verdicts: Answers) -> str | None:
    """Say what is wrong with those on `sound_translations`, in words that follow its name."""
    if None in verdicts.values():
        return "gives no verdicts that can be read"
    return None if SOUND in verdicts.values() else "finds errors in right translations"
