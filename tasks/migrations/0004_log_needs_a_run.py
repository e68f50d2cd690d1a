import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tasks", "0003_first_runs")]
    operations = [
        migrations.AlterField(
            model_name="agentlog",
            name="run",
            field=models.ForeignKey(
                on_delete=django.db.models.deletion.CASCADE, related_name="log", to="tasks.taskrun"
            ),
        ),
    ]
