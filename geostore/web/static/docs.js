// With no validator, the page calls no other host.
SwaggerUIBundle({ url: "/openapi.json", dom_id: "#reference", validatorUrl: null, tryItOutEnabled: true });
