"""What holds for every provider. A provider's own requirement for one of these only adds its words and its source."""

from toolpairs.rules.bad_arguments import UnparsableArguments
from toolpairs.rules.call_ids import EmptyIds, IdsRepeatedInTurn, IdsReused
from toolpairs.rules.dangling_call import DanglingCalls
from toolpairs.rules.displaced_result import DisplacedResults, ResultsBehindText, ResultsLeftToSort
from toolpairs.rules.duplicate_result import DuplicateResults
from toolpairs.rules.malformed_message import MalformedMessages
from toolpairs.rules.non_finite_number import NonFiniteNumbers
from toolpairs.rules.orphan_result import OrphanApprovals, OrphanResults
from toolpairs.rules.server_tools import DanglingServerCalls, OrphanServerResults

from .base import GITHUB, ID_TEST, STRONG, WEAK, Requirement

PAIRS = (DanglingCalls(), OrphanResults(), DisplacedResults(), ResultsBehindText(), DuplicateResults())
EVERYWHERE = tuple(
    Requirement(check, STRONG)
    for check in (*PAIRS, IdsRepeatedInTurn(), EmptyIds(), OrphanApprovals(), MalformedMessages())
)

REUSED_IDS = Requirement(IdsReused(), WEAK, source=ID_TEST)
UNPARSABLE = Requirement(UnparsableArguments(), WEAK, source=GITHUB + "vllm-project/vllm/pull/48922")
ONLY_JSON = Requirement(NonFiniteNumbers(), WEAK, source="an inference from the JSON standard, RFC 8259")
# A framework may mend these as it converts its history, so they are only suspect.
IN_STORES = tuple(Requirement(own(), WEAK) for own in (DanglingServerCalls, OrphanServerResults, ResultsLeftToSort))
