import pytest
from django.utils import timezone

from agent_app.demo.project import project_create
from agent_app.projects.models import Project


@pytest.fixture
def project(phone):
    project_create(timezone.now())
    return Project.objects.get()


def test_the_tree_shows_each_nodes_output_as_text_in_reading_order(console, project):
    project.nodes.filter(title="Watering").update(output="<b>Little</b> and often")
    page = console.read(project)
    story = ["Who it is for", "three pots", "1 What to plant", "Mint, chives", "2 Watering", "<b>Little</b> and often"]
    assert sorted(story, key=page.index) == story


def test_a_project_is_steered_with_the_buttons_that_its_state_allows(console, model, project):
    assert console.operations(project) == ["resume", "cancel"]
    console.press(project, "resume")
    assert console.operations(project) == ["pause", "cancel"]


def test_the_text_downloads_and_the_project_can_be_deleted(console, project):
    assert "Mint, chives" in console.get(f"manuscripts/{project.pk}/").text
    console.post(f"projects/project/{project.pk}/delete/", post="yes")
    assert not Project.objects.exists()
