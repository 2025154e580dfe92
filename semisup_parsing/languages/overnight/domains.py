"""What each of the eight worlds holds. `worlds` draws their facts from these tables."""

from typing import NamedTuple


class Domain(NamedTuple):
    entities: dict[str, tuple[int, str]]
    """For each type, how many entities it has, and the names of the first of them."""
    facts: dict[str, list[tuple[str, str, str]]]
    """For each subject type: properties, how many times each is drawn, and how its object is."""


def _named(names: str) -> tuple[int, str]:
    return len(names.split()), names


_YEAR = "year 2000 2010"
_NEIGHBORHOODS = _named("tribeca midtown_west chelsea")
_STATISTICS = ("point", "assist", "steal", "turnover", "rebound", "block", "foul")

DOMAINS = {
    "basketball": Domain(
        {
            "en.player": (60, "kobe_bryant lebron_james"),
            "en.team": _named("lakers cavaliers"),
            "en.position": _named("point_guard forward"),
            "en.stats": (60, ""),
        },
        {
            "en.stats": [
                ("player", "1", "favour en.player"),
                ("position", "1", "pick en.position"),
                ("team", "1", "pick en.team"),
                ("season", "1", _YEAR),
                *((f"num_{unit}s", "1", f"number 0 10 {unit}") for unit in _STATISTICS),
                ("num_games_played", "1", "number 0 10 game"),
            ]
        },
    ),
    "blocks": Domain(
        {
            "en.block": (60, "block1 block2"),
            "en.shape": _named("pyramid cube"),
            "en.color": _named("red green"),
        },
        {
            "en.block": [
                ("shape", "1", "pick en.shape"),
                ("color", "1", "pick en.color"),
                ("length width height", "1", "number 2 8 en.inch"),
                ("left right above below", "1", "pick en.block"),
                ("is_special", "coin", "true"),
            ]
        },
    ),
    "calendar": Domain(
        {
            "en.meeting": (60, "weekly_standup annual_review"),
            "en.person": _named("alice bob"),
            "en.location": _named("greenberg_cafe central_office"),
        },
        {
            "en.meeting": [
                ("date", "1", "day 1 5"),
                ("start_time end_time", "1", "hour 9 16"),
                ("length", "1", "number 1 4 en.hour"),
                ("attendee", "2", "pick en.person"),
                ("location", "1", "pick en.location"),
                ("is_important", "coin", "true"),
            ]
        },
    ),
    "housing": Domain(
        {
            "en.housing_unit": (60, "123_sesame_street 900_mission_ave"),
            "en.housing": _named("apartment condo house flat"),
            "en.neighborhood": _NEIGHBORHOODS,
        },
        {
            "en.housing_unit": [
                ("rent", "1", "either 1500 1000 3000 en.dollar"),
                ("size", "1", "either 800 500 1500 en.square_feet"),
                ("posting_date", "1", _YEAR),
                ("neighborhood", "1", "pick en.neighborhood"),
                ("housing_type", "1", "pick en.housing"),
                ("allows_cats allows_dogs has_private_bath has_private_room", "coin", "true"),
            ]
        },
    ),
    "publications": Domain(
        {
            "en.article": (60, "multivariate_data_analysis"),
            "en.person": _named("efron lakoff"),
            "en.venue": _named("computational_linguistics annals_of_statistics"),
        },
        {
            "en.article": [
                ("author", "2", "pick en.person"),
                ("venue", "1", "pick en.venue"),
                ("publication_date", "1", _YEAR),
                ("cites", "int 1 10", "pick en.article"),
                ("won_award", "1", "true"),
            ]
        },
    ),
    "recipes": Domain(
        {
            "en.recipe": (60, "rice_pudding quiche"),
            "en.cuisine": _named("chinese french"),
            "en.ingredient": _named("milk spinach"),
            "en.meal": _named("lunch dinner"),
        },
        {
            "en.recipe": [
                ("preparation_time cooking_time", "1", "number 5 30 en.minute"),
                ("cuisine", "1", "pick en.cuisine"),
                ("requires", "1", "pick en.ingredient"),
                ("meal", "1", "pick en.meal"),
                ("posting_date", "1", _YEAR),
            ]
        },
    ),
    "restaurants": Domain(
        {
            "en.restaurant": (60, "thai_cafe pizzeria_juno"),
            "en.neighborhood": _NEIGHBORHOODS,
            "en.cuisine": _named("thai french italian"),
            "en.food": _named("breakfast lunch dinner"),
        },
        {
            "en.restaurant": [
                ("star_rating", "1", "number 0 6 en.star"),
                ("price_rating", "1", "number 1 5 en.dollar_sign"),
                ("num_reviews", "1", "number 20 60 en.review"),
                ("neighborhood", "1", "pick en.neighborhood"),
                ("cuisine", "1", "pick en.cuisine"),
                ("meals", "1", "subset en.food"),
                ("reserve credit outdoor takeout delivery waiter kids groups", "coin", "true"),
            ]
        },
    ),
    "socialnetwork": Domain(
        {
            "en.person": (60, "alice bob"),
            "en.gender": _named("male female"),
            "en.relationship_status": _named("single married"),
            "en.city": _named("new_york beijing"),
            "en.university": _named("brown berkeley ucla"),
            "en.field": _named("computer_science economics history"),
            "en.company": _named("google mckinsey toyota"),
            "en.job_title": _named("ceo software_engineer program_manager"),
            "en.education": (60, ""),
            "en.employment": (60, ""),
        },
        {
            "en.person": [
                ("gender", "1", "pick en.gender"),
                ("relationship_status", "1", "pick en.relationship_status"),
                ("height", "1", "number 150 210 en.cm"),
                ("birthdate", "1", _YEAR),
                ("birthplace", "1", "pick en.city"),
                ("friend", "int 0 3", "pick en.person"),
                ("logged_in", "coin", "true"),
            ],
            "en.education": [
                ("student", "1", "favour en.person"),
                ("university", "1", "pick en.university"),
                ("field_of_study", "1", "pick en.field"),
                ("education_start_date education_end_date", "1", _YEAR),
            ],
            "en.employment": [
                ("employee", "1", "favour en.person"),
                ("employer", "1", "pick en.company"),
                ("job_title", "1", "pick en.job_title"),
                ("employment_start_date employment_end_date", "1", _YEAR),
            ],
        },
    ),
}
