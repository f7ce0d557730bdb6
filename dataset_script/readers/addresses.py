"""What may be published or printed of a path or a URL."""

import re

_LONGEST = 10_000  # characters of a source
_LOCAL_PATH = re.compile(r"file:|(~|\.\.?)?[/\\]|[A-Za-z]:[/\\]")
_CREDENTIALS = re.compile(
    r"""
    (?: (?<=//) | ^(?=[^\s/:@]+:[^\s/]\S*@[\w-]+[./:]) )    # after a scheme, or at the start where there is none
    (?: [^\s/?\#:@\[]* : (?!\d+(?:[/?\#;]|$)) [^@]* @       # a password, which is no port, may hold any character
      | [^/?\#]* @ )
    (?: [^/?\#]* @ | [^/=]* @ )?                            # even an @
    """,
    re.VERBOSE,
)
_PARAMETERS = re.compile(
    r"""
    (?P<place> (?: :// | \bwww\. | ^[\w.-]+\.[a-z]{2,}(?::\d+)?/ ) [^?\#;]*+ ) .*
    | [?\#;] [\w%.-]++ = .*                                 # of an address that does not look like one
    """,
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_ARTICLE = re.compile(r"\?curid=\d+$")  # how WikiExtractor names an article, whose licence asks for the link
_URL_IN_TEXT = re.compile(r"://\S*[^\s.,:'\"]")


def public_source(source: str) -> str:
    """Sources are published with the rows. So a path keeps only its file's name, and a URL only its host and path."""
    public = without_secrets(source)
    return re.split(r"[/\\]", public)[-1] if _LOCAL_PATH.match(public) else public


def without_secrets(address: str) -> str:
    """Without the user, password, query and fragment of a URL, wherever in the string that starts."""
    address = _CREDENTIALS.sub("", address.strip()[:_LONGEST])
    article = _ARTICLE.search(address)
    public = _PARAMETERS.sub(r"\g<place>", address)
    return public + article[0] if article else public


def public_message(message: str, address: str) -> str:
    """A message about an address. It may quote that in another spelling, or the one to which it led."""
    message = message.replace(address, without_secrets(address))
    return _URL_IN_TEXT.sub(lambda url: without_secrets(url[0]), message)
