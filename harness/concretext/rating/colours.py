"""A score as a colour: blue for abstract, orange for concrete, which colour-blind readers can tell apart."""

from concretext.tasks.task import Scale

Colour = tuple[int, ...]

# All three are light enough for black text.
ABSTRACT, MIDDLE, CONCRETE = (92, 158, 235), (236, 236, 232), (245, 140, 50)


def colour(score: float, scale: Scale) -> Colour:
    position = 2 * (score - scale.low) / (scale.high - scale.low) - 1
    end = CONCRETE if position > 0 else ABSTRACT
    return tuple(
        round(middle + (far - middle) * abs(position)) for middle, far in zip(MIDDLE, end, strict=True)
    )
