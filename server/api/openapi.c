/* The OpenAPI document, made from the route table. */
#include "api/openapi.h"

#include "base/text.h"
#include "porthole.h"

static const struct {
    const char *type;
    bool is_array;
} schemas[PARAM_TYPE_COUNT] = {
    [PARAM_TEXT] = {"string", false},   [PARAM_TEXTS] = {"string", true},   [PARAM_INT] = {"integer", false},
    [PARAM_NUMBER] = {"number", false}, [PARAM_BOOL] = {"boolean", false},  [PARAM_CHOICE] = {"string", false},
    [PARAM_CHOICES] = {"string", true}, [PARAM_OBJECT] = {"string", false}, [PARAM_TIME] = {"integer", false},
    [PARAM_MOMENT] = {"string", false}, [PARAM_ID] = {"integer", false},    [PARAM_IDS] = {"integer", true},
    [PARAM_WORLD] = {"string", false},  [PARAM_WORLDS] = {"string", false}, [PARAM_CURSOR] = {"string", false},
};

/* The object under a key, made where it is not there yet. */
static cJSON *under(cJSON *object, const char *key)
{
    cJSON *found = json_get(object, key);
    return found != NULL ? found : json_add(object, key, cJSON_CreateObject());
}

static cJSON *param_schema(const param *it)
{
    cJSON *schema = cJSON_CreateObject();
    json_add(schema, "description", json_text(it->help));
    json_add(schema, "type", json_text(schemas[it->type].is_array ? "array" : schemas[it->type].type));
    cJSON *value = schemas[it->type].is_array ? under(schema, "items") : schema;
    json_set(value, "type", json_text(schemas[it->type].type));
    cJSON *choices = it->choices != NULL ? json_add(value, "enum", cJSON_CreateArray()) : NULL;
    for (size_t i = 0; choices != NULL && it->choices[i] != NULL; i++) {
        json_push(choices, json_text(it->choices[i]));
    }
    if (it->min != it->max) {
        json_add(value, "minimum", json_int(it->min));
        json_add(value, "maximum", json_int(it->max));
    }
    return schema;
}

static bool is_in_path(const route *described, const param *it)
{
    const char *brace = strchr(described->path, '{');
    return brace != NULL && strncmp(brace + 1, it->name, strlen(it->name)) == 0 && brace[1 + strlen(it->name)] == '}';
}

cJSON *openapi_arguments_schema(const route *described)
{
    cJSON *schema = cJSON_CreateObject();
    json_add(schema, "type", json_text("object"));
    cJSON *properties = under(schema, "properties");
    cJSON *required = json_add(schema, "required", cJSON_CreateArray());
    for (const param *it = described->params; it != NULL && it->name != NULL; it++) {
        if (!is_in_path(described, it)) {
            json_add(properties, it->name, param_schema(it));
            json_push(it->is_required ? required : NULL, json_text(it->name));
        }
    }
    return schema;
}

static void add_response(cJSON *operation, const char *status, const char *description, const char *media_type)
{
    cJSON *response = under(under(operation, "responses"), status);
    json_add(response, "description", json_text(description));
    under(under(response, "content"), media_type);
}

static cJSON *operation_of(const route *described)
{
    bool has_body = strcmp(described->method, "POST") == 0 && described->upload_bytes == 0;
    cJSON *operation = cJSON_CreateObject();
    json_add(operation, "summary", json_text(described->summary));
    cJSON *parameters = json_add(operation, "parameters", cJSON_CreateArray());
    for (const param *it = described->params; it != NULL && it->name != NULL; it++) {
        bool in_path = is_in_path(described, it);
        cJSON *parameter = json_push(in_path || !has_body ? parameters : NULL, cJSON_CreateObject());
        json_add(parameter, "name", json_text(it->name));
        json_add(parameter, "in", json_text(in_path ? "path" : "query"));
        json_add(parameter, "description", json_text(it->help));
        json_add(parameter, "required", cJSON_CreateBool(in_path || it->is_required));
        json_add(parameter, "schema", param_schema(it));
    }
    if (has_body || described->upload_bytes > 0) {
        cJSON *body = under(under(under(operation, "requestBody"), "content"),
                            has_body ? "application/json" : "application/octet-stream");
        json_add(body, "schema", has_body ? openapi_arguments_schema(described) : NULL);
    }
    add_response(operation, "200", described->summary, text_or(described->media_type, "application/json"));
    add_response(operation, "default", "{\"error\": {\"code\", \"message\"}}", "application/json");
    return operation;
}

cJSON *openapi_document(api_call *call)
{
    (void)call;
    cJSON *document = cJSON_CreateObject();
    json_add(document, "openapi", json_text("3.1.0"));
    json_add(under(document, "info"), "title", json_text("Porthole"));
    json_add(under(document, "info"), "version", json_text(PH_VERSION));
    json_add(json_push(json_add(document, "servers", cJSON_CreateArray()), cJSON_CreateObject()), "url",
             json_text(API_PREFIX));
    for (const route *const *group = route_groups; *group != NULL; group++) {
        for (const route *it = *group; it->path != NULL; it++) {
            char method[8] = "";
            for (size_t i = 0; i + 1 < sizeof method && it->method[i] != '\0'; i++) {
                method[i] = (char)(it->method[i] - 'A' + 'a');
            }
            json_add(under(under(document, "paths"), it->path), method, operation_of(it));
        }
    }
    return document;
}
