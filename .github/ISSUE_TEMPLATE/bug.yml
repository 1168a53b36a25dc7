name: Bug report
description: Pullwright did something wrong.
body:
  - type: textarea
    id: what
    attributes:
      label: What happened
      description: The command or the event, what Pullwright did, and what you expected.
    validations:
      required: true
  - type: textarea
    id: doctor
    attributes:
      label: Output of `pullwright version` and `pullwright doctor`
      render: text
  - type: textarea
    id: report
    attributes:
      label: The run's report
      description: "`pullwright report` prints it. It quotes your request and your code, so remove what is private."
