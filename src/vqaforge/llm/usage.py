"""What calls have used."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Usage:
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0  # reasoning included
    usd: float = 0.0
    unpriced: int = 0  # calls to a model with no price, which `usd` leaves out

    def __add__(self, other: Usage) -> Usage:
        return Usage(
            self.calls + other.calls,
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.usd + other.usd,
            self.unpriced + other.unpriced,
        )


def dollars(usd: float) -> str:
    """Format an amount for a message, with enough digits to tell it from zero."""
    if usd >= 1 or round(usd, 2) == usd:
        return f"${usd:,.2f}"
    return f"${usd:.4f}" if usd >= 0.001 else f"${usd:.8f}".rstrip("0")
