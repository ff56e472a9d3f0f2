"""The paths through a function. It is run once for each, and gets another answer to one of its conditions."""

import ast
from collections.abc import Callable
from dataclasses import dataclass, field

from opgen.cpp.errors import UnsupportedError
from opgen.cpp.translation import terms
from opgen.cpp.translation.terms import FALSE, TRUE, Term
from opgen.shapes.interface import Type

_MOST_PATHS = 120


@dataclass(frozen=True)
class Accepted:
    outputs: dict[str, Term]


@dataclass(frozen=True)
class Rejected:
    message: str


@dataclass(frozen=True)
class Question:
    condition: Term
    loop: str  # the `for` clause, if the condition is about one turn of a loop
    line: int


@dataclass(frozen=True)
class Fork:
    question: Question
    if_true: "Outcome"
    if_false: "Outcome"


Outcome = Accepted | Rejected | Fork


@dataclass
class Path:
    answers: list[bool]  # a question beyond these gets the answer True
    questions: list[Question] = field(default_factory=list)
    known: dict[Term, Term] = field(default_factory=dict)  # what the answers so far imply

    def decide(self, question: Question) -> bool:
        condition = self.simplified(question.condition)
        if condition in (TRUE, FALSE):
            return condition == TRUE
        if len(self.questions) == len(self.answers):
            self.answers.append(True)
        answer = self.answers[len(self.questions)]
        self.questions.append(Question(condition, question.loop, question.line))
        self._learn(condition if answer else terms.negation(condition))
        return answer

    def simplified(self, value: Term) -> Term:
        return self.known.get(value, value)

    def _learn(self, fact: Term) -> None:
        for part in terms.operands(fact, ast.And):
            self.known |= {part: TRUE, terms.negation(part): FALSE}
            match part.syntax:
                case ast.Compare(ast.Call(ast.Name("rank" | "len")) as left, [ast.Eq()], [ast.Constant(int(number))]):
                    self.known[Term(ast.unparse(left), Type.INT)] = terms.integer(number)
                case ast.Compare(left, [ast.Gt() | ast.GtE() | ast.Eq()], [ast.Constant(int())]):
                    size = Term(ast.unparse(left), Type.INT, is_size=True)
                    self.known.setdefault(size, size)


def explore(run: Callable[[Path], Accepted | Rejected]) -> Outcome:
    count = 0

    def outcome(answers: list[bool]) -> Outcome:
        nonlocal count
        count += 1
        if count > _MOST_PATHS:
            raise UnsupportedError(f"a function with more than {_MOST_PATHS} paths")
        path = Path(list(answers))
        found: Outcome = run(path)
        for position in reversed(range(len(answers), len(path.questions))):
            found = Fork(path.questions[position], found, outcome([*path.answers[:position], False]))
        return found

    return outcome([])
