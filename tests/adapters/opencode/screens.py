"""Small screens, as opencode draws them."""


def barred(*rows):
    return "\n".join(f"  ┃  {row}".rstrip() for row in rows)


def box(above="", *, text="", foot="/work     ctrl+p commands"):
    return f"{above}\n\n{barred('', text, '', 'Build · Model Fake')}\n  ╹▀▀▀▀▀▀▀▀\n   {foot}\n"


def permission(*body, heading="# Shell command", above="\n     ▣  Build · Model\n\n"):
    choices = " Allow once   Allow always   Reject"
    return above + barred(
        "", "△ Permission required", f"  {heading}", "", *body, "", "", choices, ""
    )


BUSY = box(foot="⬝⬝⬝⬝■■■■  esc interrupt")
