"""Words of small talk and of any request to a coding agent. Sharing one with a fact says nothing about the topic."""

from memtend.core.terms import terms

_WORDS = """
    able above actually add afternoon again agent ahead already alright always amazing another answer anything app
    application ask available awesome back bad begin below best better between big bit break bring broken bug build
    bye call carry case change check cheers class clean clear close code come command comment commit complete continue
    cool correct create current data day default delete detail different doc document doing don done down easy edit
    else end enough error even evening ever every everything example excellent explain fail fast feature feel few file
    find fine finish first fix folder follow found full function get give go going gone good got great guess happen
    hard hello help hey hi high hmm hold hope idea implement improve instead issue item job keep kind know large last
    late later leave left less let lgtm like line list little ll long look lot love low made main make many maybe mean
    memory message method mind minute miss more morning most move much name need never new next nice night nope note
    nothing now number off ok okay old once one open other out own page part path people perfect place plan please
    point possible problem proceed project push put question quick re read ready real really reason refactor remove
    rename repo repository request result return review right rule run same say second see seem send session set short
    show side simple small something soon sorry sound start state status step still stop stuff summary support sure
    system take talk task team tell test text thank thing think thought three through time today tomorrow top try turn
    two type under understand until up update use used user using value ve version wait want way weather week welcome
    well whole without word work world wrong write yeah year yep yes yesterday yet
"""
COMMON = frozenset(terms(_WORDS))
