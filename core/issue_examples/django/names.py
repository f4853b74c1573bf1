"""This module knows where Django's public names live, since reporters seldom show their imports."""

_NAMES_BY_MODULE = {
    "django": "forms template",
    "django.apps": "AppConfig apps",
    "django.conf": "settings",
    "django.contrib": "admin messages",
    "django.contrib.admin": "AdminSite ModelAdmin SimpleListFilter StackedInline TabularInline",
    "django.contrib.auth": "authenticate get_user_model",
    "django.contrib.auth.decorators": "login_required permission_required",
    "django.contrib.auth.forms": "AuthenticationForm UserChangeForm UserCreationForm",
    "django.contrib.auth.models": "AbstractBaseUser AbstractUser AnonymousUser Group Permission User",
    "django.contrib.contenttypes.fields": "GenericForeignKey GenericRelation",
    "django.contrib.contenttypes.models": "ContentType",
    "django.core": "checks serializers signing validators",
    "django.core.cache": "cache caches",
    "django.core.checks": "run_checks",
    "django.core.exceptions": "FieldError ImproperlyConfigured ObjectDoesNotExist PermissionDenied ValidationError",
    "django.core.files": "File",
    "django.core.files.base": "ContentFile",
    "django.core.files.storage": "FileSystemStorage default_storage",
    "django.core.files.uploadedfile": "SimpleUploadedFile",
    "django.core.mail": "EmailMessage EmailMultiAlternatives send_mail",
    "django.core.management": "BaseCommand CommandError call_command",
    "django.core.paginator": "Paginator",
    "django.core.serializers.json": "DjangoJSONEncoder",
    "django.core.validators": """
        EmailValidator MaxLengthValidator MaxValueValidator MinLengthValidator MinValueValidator RegexValidator
        URLValidator
    """,
    "django.db": "DatabaseError IntegrityError connection connections migrations models reset_queries transaction",
    "django.db.migrations": """
        AddConstraint AddField AddIndex AlterField AlterIndexTogether AlterModelOptions AlterModelTable
        AlterUniqueTogether CreateModel DeleteModel RemoveConstraint RemoveField RemoveIndex RenameField RenameIndex
        RenameModel RunPython RunSQL
    """,
    "django.db.models": """
        Aggregate AutoField Avg BigAutoField BigIntegerField BinaryField BooleanField CASCADE Case CharField
        CheckConstraint Count DO_NOTHING DateField DateTimeField DecimalField Deferrable DurationField EmailField Exists
        Expression ExpressionWrapper F FileField FilteredRelation FloatField ForeignKey Func Index IntegerChoices
        IntegerField JSONField Lookup Manager ManyToManyField Max Min Model OneToOneField OuterRef PROTECT
        PositiveIntegerField PositiveSmallIntegerField Prefetch Q QuerySet SET_NULL SlugField SmallIntegerField StdDev
        Subquery Sum TextChoices TextField TimeField Transform URLField UUIDField UniqueConstraint Value Variance When
        Window prefetch_related_objects
    """,
    "django.db.models.expressions": "OrderBy RawSQL",
    "django.db.models.fields.json": "KeyTextTransform KeyTransform",
    "django.db.models.functions": """
        Abs Cast Coalesce Concat DenseRank Extract ExtractDay ExtractMonth ExtractYear FirstValue Greatest Lag Lead
        Least Length Lower Now Random Rank Round RowNumber Substr Trunc TruncDate TruncDay TruncMonth TruncTime
        TruncYear Upper
    """,
    "django.db.models.signals": "m2m_changed post_delete post_save pre_delete pre_save",
    "django.dispatch": "Signal receiver",
    "django.forms": """
        BaseFormSet ChoiceField Form Media ModelChoiceField ModelForm ModelMultipleChoiceField formset_factory
        inlineformset_factory model_to_dict modelform_factory modelformset_factory
    """,
    "django.http": """
        FileResponse Http404 HttpRequest HttpResponse HttpResponseRedirect JsonResponse QueryDict StreamingHttpResponse
    """,
    "django.shortcuts": "get_object_or_404 redirect render",
    "django.template": "Context Engine RequestContext Template",
    "django.template.loader": "get_template render_to_string",
    "django.test": "Client RequestFactory SimpleTestCase TestCase TransactionTestCase override_settings",
    "django.urls": "include path re_path register_converter resolve reverse reverse_lazy",
    "django.utils": "timezone translation",
    "django.utils.decorators": "method_decorator",
    "django.utils.functional": "SimpleLazyObject cached_property lazy",
    "django.utils.html": "escape format_html",
    "django.utils.safestring": "mark_safe",
    "django.utils.text": "slugify",
    "django.utils.translation": "gettext gettext_lazy",
    "django.views.generic": "CreateView DetailView FormView ListView RedirectView TemplateView UpdateView View",
}

IMPORTS = {
    name: f"from {module} import {name}" for module, names in _NAMES_BY_MODULE.items() for name in names.split()
} | {
    "_": "from django.utils.translation import gettext_lazy as _",
    "django": "import django",
    "url": "from django.urls import re_path as url",
}
"""This holds the statement that imports each name."""
