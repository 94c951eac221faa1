- id: linkaudit
  name: linkaudit
  description: Check the local links of the documents that changed.
  entry: linkaudit --skip-external
  language: python
  files: '(?i)\.(md|markdown|mdown|mkdn?|mdx|ipynb|rst|adoc|asciidoc)$'
  require_serial: true

# Deleting a file or renaming a heading breaks links in files that did not change.
- id: linkaudit-all
  name: linkaudit (whole repository)
  description: Check the local links of the whole repository.
  entry: linkaudit --skip-external .
  language: python
  pass_filenames: false
  always_run: true
