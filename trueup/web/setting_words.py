"""Each setting's label and hint, in the form's sections."""

from domain.catalog.kinds import Kind

SECTIONS = {
    "Languages": {
        "languages": ("Translate into", "Names or codes, such as German, French, pt-BR."),
        "source_language": ("The catalog is written in", "One name or code."),
        "statuses": (
            "Product statuses",
            "Such as active,unlisted,draft. Products of any other status are left out.",
        ),
        "content": ("Kinds of content", f"Any of {', '.join(Kind)}."),
        "skip_fields": ("Fields to leave alone", "Such as image_alt, seo_title or section.blog.*"),
        "formality": ("Formality", "For each language, such as de:formal; fr:informal."),
        "tone": ("Tone", "For DeepL or openai, such as de:warm and plain; fr:playful."),
        "inherit": (
            "Regional languages",
            "Such as de-CH:de. It starts from the other’s text and corrections, at no cost.",
        ),
        "engines": ("Other engines", "For some languages, such as ja:openai; en-GB:openai."),
    },
    "Review and cost": {
        "review": (
            "What waits for a person",
            "auto: the local engine's drafts, and text that failed a check. always: everything.",
        ),
        "skip_checks": (
            "Checks to switch off",
            "Any of language, comment, omission and negation. Empty: all are on.",
        ),
        "publish": ("Publish to the live shop", "Write fresh text back to the shop."),
        "handles": (
            "Translate Shopify's handles",
            "Make each address once from its translated title. It never changes afterwards.",
        ),
        "daily_characters": ("Daily budget", "Characters sent to a paid engine in a UTC day."),
    },
    "The sweep": {
        "translations_enabled": ("Translate", "Off stops every sweep, manual ones too."),
        "sweep_enabled": ("Automatic sweep", "Off leaves only the sweeps that you run."),
        "writes_stopped": ("Hold writes to the shop", "Stop sets it, and Switch on clears it."),
    },
    "Ad spend": {
        "spend_timezone": ("Time zone", "Such as America/Toronto. Empty: the ad profiles' own."),
        "spend_countries": ("Countries", "Of Amazon's profiles, such as US, Germany. Empty: all."),
        "spend_account_types": ("Account types", "Of Amazon's profiles: seller, vendor or both."),
        "spend_currency": ("Show totals in", "Such as EUR, at the ECB's daily rates."),
        "spend_rates": ("Fixed rates", "Where the ECB has none, such as AED:3.6725/USD."),
    },
    "Notifications": {
        "notify_after_minutes": ("Minutes before you are told", "How long a problem must last."),
        "digest": ("Weekly digest", "The day on which the summary is sent."),
    },
    "Advanced": {
        "catch_up": ("Catch up", "Bring the next tick forward while a backlog remains."),
        "interval_minutes": ("Minutes between ticks", "Saving moves the tick that is waiting."),
        "batch": ("Batch", "Products, pages and the like that one tick may select."),
        "max_in_flight": (
            "Ceiling",
            "Unfinished jobs. A job is one product or page in one language.",
        ),
        "lookback_days": ("Look back", "Days of ad spend that the hourly heal watches over."),
        "backlog_warning_days": ("Warn at", "Pending days of ad spend that make a warning."),
        "heal_span_days": ("Heal at once", "Days of ad spend that one pass may cover."),
        "restate_days": ("Fetch again", "The fewest days that each nightly sync corrects."),
    },
}
