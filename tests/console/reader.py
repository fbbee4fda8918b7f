"""Uses the admin as a browser without scripts would: it posts a page's own form, with a few values changed."""

from html import unescape
from html.parser import HTMLParser

from django.test import Client
from django.utils.html import strip_tags


class _Forms(HTMLParser):
    """What each form of a page would send, and where its buttons lead."""

    def __init__(self, html):
        super().__init__()
        self.forms, self.buttons, self._open = [], [], None
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attrs = dict(attributes)
        name = attrs.get("name")
        if tag == "form":
            self.forms.append({})
        elif tag == "button" and "formaction" in attrs:
            self.buttons.append(attrs["formaction"])
        elif tag == "input" and name and self.forms and attrs.get("type") not in ("submit", "file"):
            is_box = attrs.get("type") == "checkbox"
            self.forms[-1][name] = ("on" if "checked" in attrs else None) if is_box else attrs.get("value") or ""
        elif tag in ("select", "textarea") and self.forms:
            self._open, self.forms[-1][name] = (tag, name), ""
        elif tag == "option" and "selected" in attrs and self._open:
            self.forms[-1][self._open[1]] = attrs["value"]

    def handle_data(self, data):
        if self._open and self._open[0] == "textarea":
            self.forms[-1][self._open[1]] += data.removeprefix("\n").replace("\n", "\r\n")

    def handle_endtag(self, tag):
        if tag in ("select", "textarea"):
            self._open = None


def words(response):
    return " ".join(unescape(strip_tags(response.text)).split())


class Reader:
    def __init__(self, login, user=None):
        self.client, self.root = Client(), f"/u/{user.pk}/admin/" if user else "/admin/"
        self.client.force_login(login)

    def url(self, place):
        """A place is a row, a path under the root, or an absolute path."""
        if not isinstance(place, str):
            place = f"{place._meta.app_label}/{place._meta.model_name}/{place.pk}/change/"
        return place if place.startswith("/") else self.root + place

    def get(self, place=""):
        return self.client.get(self.url(place), follow=True)

    def read(self, place=""):
        response = self.get(place)
        assert response.status_code == 200, response.status_code
        return words(response)

    def post(self, place, /, **values):
        return words(self.client.post(self.url(place), values, follow=True))

    def form(self, place):
        return self.form_on(self.get(place))

    def form_on(self, response):
        return max(_Forms(response.text).forms, key=lambda form: len(form.keys() - {"next", "language"}))

    def submit(self, place, /, **changes):
        values = self.form(place) | changes
        return self.post(place, **{name: value for name, value in values.items() if value is not None})

    def operations(self, row):
        return [button.split("/")[-2] for button in _Forms(self.get(row).text).buttons]

    def press(self, row, operation):
        return self.post(self.url(row).replace("/change/", f"/do/{operation}/"))

    def bulk(self, action, rows, **more):
        place = self.url(rows[0]).removesuffix(f"{rows[0].pk}/change/")
        return self.post(place, action=action, _selected_action=[row.pk for row in rows], **more)
