"""Finds a model's price and context size, in the settings or else in the genai-prices table."""

from typing import TYPE_CHECKING

from core.llm.settings import ModelSettings

if TYPE_CHECKING:
    from genai_prices.types import PriceCalculation

UNKNOWN_CONTEXT_TOKENS = 32_000


def price(settings: ModelSettings, prompt_tokens: int, answer_tokens: int) -> float | None:
    """Returns the cost of these tokens in US dollars, or None if the model's price is unknown."""
    if settings.prompt_price is not None and settings.answer_price is not None:
        return (prompt_tokens * settings.prompt_price + answer_tokens * settings.answer_price) / 1e6
    listed = _look_up(settings, prompt_tokens, answer_tokens)
    return float(listed.total_price) if listed else None


def context_tokens(settings: ModelSettings) -> int:
    if settings.context_tokens:
        return settings.context_tokens
    listed = _look_up(settings, 0, 0)
    if listed and listed.model.context_window:
        return listed.model.context_window
    return UNKNOWN_CONTEXT_TOKENS


def _look_up(settings: ModelSettings, prompt_tokens: int, answer_tokens: int) -> "PriceCalculation | None":
    import genai_prices

    usage = genai_prices.Usage(input_tokens=prompt_tokens, output_tokens=answer_tokens)
    # The table does not know a proxy's address, so the second try goes by the model's name alone.
    for address in (settings.endpoint, None):
        try:
            return genai_prices.calc_price(usage, settings.name, provider_api_url=address)
        except LookupError:
            continue
    return None
