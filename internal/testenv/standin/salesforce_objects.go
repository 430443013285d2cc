package standin

import (
	"encoding/json"
	"net/http"
	"strings"
)

// salesforceObjects has some fields of some objects: NAME:TYPE, a lookup as NAME>OBJECT,…, or children as NAME<OBJECT.
var salesforceObjects = map[string]string{
	"contact":     "Id:id Name:string Email:email Birthdate:date MailingAddress:address Account>Account Deals<Opportunity",
	"account":     "Id:id Name:string CreatedDate:datetime NumberOfEmployees:int",
	"opportunity": "Id:id Amount:currency CloseDate:date IsWon:boolean StageName:picklist Margin__c:percent Account>Account",
	"group":       "Id:id Owner>Organization,User",
	"task":        "Id:id What>Account,Opportunity",
}

func describeObject(w http.ResponseWriter, r *http.Request) {
	entries, known := salesforceObjects[strings.ToLower(r.PathValue("object"))]
	if !known {
		http.Error(w, `[{"errorCode": "NOT_FOUND", "message": "The requested resource does not exist"}]`, http.StatusNotFound)
		return
	}
	var fields, children []map[string]any
	for _, entry := range strings.Fields(entries) {
		if name, typ, ok := strings.Cut(entry, ":"); ok {
			scale := map[string]int{"currency": 2, "percent": 1}[typ]
			fields = append(fields, map[string]any{"name": name, "type": typ, "scale": scale, "custom": strings.HasSuffix(name, "__c"), "relationshipName": nil})
		} else if name, objects, ok := strings.Cut(entry, ">"); ok {
			fields = append(fields, map[string]any{"name": name + "Id", "type": "reference", "relationshipName": name, "referenceTo": strings.Split(objects, ",")})
		} else if name, object, ok := strings.Cut(entry, "<"); ok {
			children = append(children, map[string]any{"relationshipName": name, "childSObject": object})
		}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"fields": fields, "childRelationships": children}) // the client sees a failure
}
