"""The sites on which anyone may post, by the name that Google shows in place of an address."""

PLATFORMS = {
    "Facebook": "facebook.com",
    "Instagram": "instagram.com",
    "LinkedIn": "linkedin.com",
    "Medium": "medium.com",
    "Pinterest": "pinterest.com",
    "Quora": "quora.com",
    "Reddit": "reddit.com",
    "Stack Overflow": "stackoverflow.com",
    "Threads": "threads.com",
    "TikTok": "tiktok.com",
    "X": "x.com",
    "YouTube": "youtube.com",
}
