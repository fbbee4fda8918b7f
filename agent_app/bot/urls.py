from django.urls import path

from agent_app.bot import push_actions

urlpatterns = [path("act/<str:token>/", push_actions.act, name="push_action")]
