"""The networks, the scorer and the search. They need torch and the `grammar` package only."""
