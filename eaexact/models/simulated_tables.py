"""A simulated trace as a picture and as a data frame."""

from abc import ABC, abstractmethod
from typing import Any

from eaexact.arithmetic.answers import UNDEFINED
from eaexact.arithmetic.nested import each
from eaexact.chains.protocol import MarkovChain
from eaexact.chains.trace_tables import Traces, usual_names
from eaexact.display.cells import Cell
from eaexact.display.frames import DataFrame, require_pandas, to_frame
from eaexact.display.notebook import Shown
from eaexact.display.plots import Axes, FileName, show


class SimulatedTables(Shown, ABC):
    """The methods of `SimulatedTrace` that lay out its estimates."""

    aimed: MarkovChain
    generations: tuple[int, ...]
    single: bool

    @abstractmethod
    def table(self, *names: str) -> dict[str, Any]:
        """The estimates of the quantities with these `names`.

        >>> import eaexact as ea
        >>> ea.simulate(ea.Plus(ea.OneMax(1), size=1), seed=0).trace(1).table("success")
        {'success': Estimate(value=1.0, error=0.0)}
        """

    def plot(
        self,
        quantity: str | None = None,
        *,
        ax: Axes | None = None,
        label: str = "",
        save: FileName | None = None,
    ) -> Axes:
        """Draw the estimates of one quantity by generation, as dots.

        Args:
            quantity: One of the model's `quantities`, by default "success" if it has a target.
            ax: Matplotlib axes to draw on; by default those of a new figure. They are returned.
            label: The name of the dots in the legend.
            save: A file for the figure, ending in .png, .pdf or .svg.

        >>> import eaexact as ea
        >>> ea.simulate(ea.Plus(ea.OneMax(2), size=1), runs=9).trace(range(5)).plot().get_xlabel()
        'generation'
        """
        (panel,) = self._traces([quantity or usual_names(self.aimed)[0]]).panels("")
        return show(panel, ax, label, save)

    def to_pandas(self, *names: str) -> DataFrame:
        """A data frame indexed by generation, with each estimate and its standard error.

        Args:
            *names: Some of the model's `quantities`; by default "success" and "best".

        >>> import eaexact as ea
        >>> list(ea.simulate(ea.Plus(ea.OneMax(2), size=1), runs=9).trace(1).to_pandas("best"))
        ['simulated best', 's.e. of best']
        """
        require_pandas()
        asked = list(names) or usual_names(self.aimed)
        columns = {"generation": self.generations, **self._traces(asked).columns(asked)}
        return to_frame(columns, exact=False).set_index("generation")

    def _traces(self, names: list[str]) -> Traces:
        found = {name: [x] if self.single else x for name, x in self.table(*names).items()}

        def side(field: str) -> dict[str, Cell]:
            return each(lambda x: x if x is UNDEFINED else getattr(x, field), found)

        sides = {"simulated": side("value"), "standard error": side("error")}
        return Traces(self.generations, self.aimed, names, sides)
