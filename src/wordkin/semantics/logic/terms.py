"""`Term`, which gives users one object for what the other modules here do with nodes."""

from collections.abc import Mapping
from dataclasses import dataclass

from wordkin.core.errors import InputError, excerpt
from wordkin.core.options import default_of, with_options
from wordkin.semantics.logic.inference import type_of
from wordkin.semantics.logic.nodes import TermNode, application, free_variables
from wordkin.semantics.logic.options import MOST_REDUCTION_STEPS, ReductionSteps
from wordkin.semantics.logic.printing import as_text
from wordkin.semantics.logic.reduction import normal_form

_LONGEST_REPR = 300


@dataclass(frozen=True, repr=False)
class Term:
    r"""A term of the lambda calculus with first-order logic, as `read_term` and grammars make them.

    Terms are immutable. Two terms are equal, and hash alike, if they differ only in the names of bound
    variables. Calling a term on others gives the application, not yet reduced, and `str` gives its text.

    Attributes:
        root: The top node. Its form is internal to wordkin, and may change.

    Example:
        >>> ann, runs = wordkin.read_term(r"\P.P(ann)"), wordkin.read_term(r"\x.run(x)")
        >>> print(ann(runs))
        (\P.P(ann))(\x.run(x))
        >>> runs == wordkin.read_term(r"\y.run(y)")
        True
    """

    root: TermNode

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        text = self.text()
        return f"read_term({text!r})" if len(text) <= _LONGEST_REPR else f"<Term: {excerpt(text)}>"

    def __call__(self, *arguments: "Term") -> "Term":
        """Apply the term to each argument in turn, without reducing the result."""
        for argument in arguments:
            if not isinstance(argument, Term):
                raise InputError(f"an argument must be a term, but is {argument!r}. Make one with read_term.")
        return Term(application(self.root, *(argument.root for argument in arguments)))

    def text(self, unicode: bool = False) -> str:
        r"""Write the term as text that reads back as an equal term.

        Args:
            unicode: Whether to write λ, ∃ and ∧ in place of NLTK's ASCII notation.

        Returns:
            The text, in which a bound variable is renamed if it would clash with another name.

        Example:
            >>> wordkin.read_term(r"\P.exists x.(dog(x) & P(x))").text(unicode=True)
            'λP.∃x.(dog(x) ∧ P(x))'
        """
        return as_text(self.root, unicode)

    @with_options
    def reduce(self, steps: ReductionSteps = default_of(ReductionSteps)) -> "Term":
        r"""Apply every function in the term to its argument, until none is left to apply.

        Args:
            steps: Give up with an `InputError` after so many steps. One function call is a few steps, and
                the default is a million.

        Returns:
            The term's normal form.

        Example:
            >>> wordkin.read_term(r"(\P.P(ann))(\x.run(x))").reduce()
            read_term('run(ann)')
        """
        return Term(normal_form(self.root, steps or MOST_REDUCTION_STEPS))

    def type(self, signature: Mapping[str, str] | None = None) -> str:
        r"""Infer the term's type, or raise an `InputError` if it has none.

        Args:
            signature: The types of some names, as in `{"mother": "<e,e>"}`. A type that nothing settles is
                `e` if anything takes it as an argument, and otherwise `t`.

        Returns:
            `e` for an entity, `t` for a truth value, or `<a,b>` for a function from a to b.

        Example:
            >>> wordkin.read_term(r"\x.dog(x)").type()
            '<e,t>'
            >>> wordkin.read_term("mother(ann)").type({"mother": "<e,e>"})
            'e'
        """
        return type_of(self.root, signature or {})

    @property
    def free_variables(self) -> list[str]:
        """The free names that are a letter and any digits, or that are bound in another part of the term."""
        return free_variables(self.root)
