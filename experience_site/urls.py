from django.contrib.auth.views import LogoutView
from django.urls import path

from experiences.api import api
from experiences.views import (
    agents,
    experience,
    library,
    login,
    overview,
    people,
    queue,
    screenshots,
    sessions,
    settings,
    transfer,
    try_request,
)

urlpatterns = [
    path("", overview.overview, name="overview"),
    path("healthz", overview.health, name="health"),
    path("review/", queue.queue, name="queue"),
    path("review/save-waiting/", queue.save_waiting, name="save-waiting"),
    path("review/retry/", queue.retry, name="retry"),
    path("library/", library.library, name="library"),
    path("library/import/", transfer.import_page, name="import-experiences"),
    path("library/export/", transfer.export_page, name="export"),
    path("library/export/ufo/", transfer.download_store, name="download-store"),
    path("experiences/<int:pk>/", experience.experience, name="experience"),
    path("sessions/", sessions.session_list, name="sessions"),
    path("sessions/import/", sessions.upload, name="upload"),
    path("sessions/<int:pk>/", sessions.session, name="session"),
    path("sessions/<int:pk>/save/", sessions.answer, name="answer"),
    path("episodes/<int:pk>/", sessions.stage, name="stage"),
    path("originals/<int:pk>/", sessions.original, name="original"),
    path("screenshots/<slug:digest>/", screenshots.screenshot, name="screenshot"),
    path("screenshots/<slug:digest>/thumbnail/", screenshots.thumbnail, name="thumbnail"),
    path("try/", try_request.try_request, name="try"),
    path("try/plan/", try_request.plan, name="try-plan"),
    path("agents/", agents.agents, name="agents"),
    path("agents/<int:pk>/revoke/", agents.revoke, name="revoke-key"),
    path("client/<str:name>", agents.client_wheel, name="client-wheel"),
    path("settings/", settings.settings_page, name="settings"),
    path("settings/people/", people.people, name="people"),
    path("settings/people/<int:pk>/", people.change, name="change-person"),
    path("settings/people/<int:pk>/link/", people.link, name="person-link"),
    path("settings/password/", login.password, name="password"),
    path("login/", login.Login.as_view(), name="login"),
    path("login/<slug:token>/", login.one_time_link, name="login-link"),
    path("logout/", LogoutView.as_view(), name="logout"),
    path("api/v1/", api.urls),
]

handler400 = "experiences.views.errors.bad_request"
handler403 = "experiences.views.errors.forbidden"
handler404 = "experiences.views.errors.not_found"
handler500 = "experiences.views.errors.server_error"
