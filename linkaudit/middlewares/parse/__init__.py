"""The one stage that turns a response into a `FetchResult` with its parsed document."""
