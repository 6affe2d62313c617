import pytest


@pytest.mark.parametrize(
    "page",
    [
        "import {Tip} from './tip'\nexport const meta = {\n  title: 'Two words',\n\n  n: 1\n}\n\n# @[[two-words]]\n",
        '<Tip kind="two words" on={a > b}>\n    @\n</Tip>\n\n<Chart\n  rows={[\n    {label: "Two words"},\n]} />\n',
        "{#if fw === 'pt'}\n@ {props.items.map(item => `${item} words`)} @\n{:else}\n@\n{/if}\n",
        "{/* Two words */}\n\n```js\nTwo words\n```\n\n- @ <Icon size={2} /> `two {words`\n",
    ],
)
def test_code_stays_and_prose_is_translated(render, page):
    assert render("mdx", page.replace("@", "Two words")) == page.replace("@", "TWO WORDS")


def test_a_translation_cannot_open_an_expression_or_a_tag(render):
    assert render("mdx", "Words\n", lambda _: "가 {나 <다") == "가 \\{나 \\<다\n"
