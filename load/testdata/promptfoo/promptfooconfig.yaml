# results.json and results.jsonl are the output of promptfoo 0.126.0, less its indentation and the path of this folder:
#   promptfoo eval --repeat 2 --no-cache -o results.json results.jsonl
description: Capitals
prompts:
  - id: "Name the capital of {{country}}."
    raw: "Name the capital of {{country}}."
    label: plain
  - id: "The capital of {{country}} is {{hint}}."
    raw: "The capital of {{country}} is {{hint}}."
    label: hinted
providers:
  - echo
tests:
  - vars: {country: France, hint: Paris}
    assert: [{type: contains, value: Paris, metric: city}, {type: contains, value: capital}]
  - vars: {country: Peru, hint: Cusco}
    assert: [{type: contains, value: Lima, metric: city}]
  - description: city state
    vars: {country: Singapore, hint: Singapore}
    assert: [{type: contains, value: Singapore, metric: city}]
