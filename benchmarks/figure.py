from typing import NamedTuple

HEADER = (
    "| Measure | Result | Share of the product rate | Peak memory |\n| --- | ---: | ---: | ---: |"
)


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    share: float | None = None
    megabytes: float | None = None

    def __str__(self) -> str:
        value = f"{self.value:,.0f}" if self.value >= 100 else f"{self.value:.3g}"
        share = "" if self.share is None else f"{self.share:.0%}"
        memory = "" if self.megabytes is None else f"{self.megabytes:,.0f} MB"
        return f"| {self.name} | {value} {self.unit} | {share} | {memory} |"
