"""The console: pages rendered on the server, from the same use cases as the API.

Each module in `pages/` has a `Section`, which is its router. A page's function takes a
`PageContext` and the path's parameters. The context calls use cases, as the API's `Call` does, and
renders a template from `templates/`.

- **A form** is posted to the address of the page that shows it. If it is refused, that page is
  shown again with what was typed and with the error. `parts.html` has macros for the fields.
- **A form that edits something** names it, as in `ui.form(project)`, and so carries its version.
  If it has changed since, `PageContext.write` refuses the form and the page is shown again.
- **An error** is shown with `ctx.errors.explain`, which names fields by their labels.
- **A form that acts on work** calls `PageContext.require_unfinished` before it is shown.
- **A file** is registered with `Section.download`, and follows the filters of its page.
- **An action that destroys something** has a confirmation page that says what will be lost.
- **A live part** is an element with an `id` and `data-live`. After an event the browser fetches the
  page again and replaces the live parts that differ, so keep input fields outside them. For changes
  that cause no event, set `refresh` in `PageContext.page`. A GET form with `data-preview` refreshes
  the live parts as the user types.
- **Times are in the browser's zone.** Read one with `Fields.moment`, and show one with `ui.when`
  or `ui.at`.
- **Every address comes from `url`**, since a proxy may serve the console under a path.
- **No inline script or style**, which the content security policy forbids.

Each route needs a line in `tests/console/test_permissions.py`.
"""
