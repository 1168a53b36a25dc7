name: Task for Pullwright
description: A small, concrete change that the bot can build and test.
# The form adds no label: a run starts only when someone with write permission does.
body:
  - type: markdown
    attributes:
      value: When a maintainer adds the label `pullwright`, the bot builds what is written here and opens a pull request.
  - type: textarea
    id: change
    attributes:
      label: What should change
      description: One change. Name the functions, commands or messages, and paste any error.
      placeholder: parseDuration should accept days, as in "2d".
    validations:
      required: true
  - type: textarea
    id: done
    attributes:
      label: Done when
      description: Inputs with the results that you expect, or a test that must pass.
      placeholder: parseDuration("2d") gives 48 hours, and parseDuration("d") gives an error.
    validations:
      required: true
  - type: input
    id: files
    attributes:
      label: Files
      description: The paths to change, if you know them.
  - type: textarea
    id: limits
    attributes:
      label: Leave unchanged
      description: What is out of scope, and any rule that the code must keep.
